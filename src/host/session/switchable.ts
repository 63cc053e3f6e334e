import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { CommandHelp, SystemName } from "../../base/systems.ts";
import { refuse } from "../screen/output.ts";
import type { SystemEntry } from "../suite.ts";
import type { Scope } from "./scope.ts";

export const HELP_REQUEST = /^\s*(help|--help|-h)\s*$/i;

/** Pi's API for one system, whose hooks, commands and tools do nothing while it is switched off. */
export function switchable(
  pi: ExtensionAPI,
  name: SystemName,
  system: SystemEntry,
  scope: Scope,
  runCommand: (line: string, command: () => Promise<void>) => Promise<void>,
  showHelp: (title: string, helps: CommandHelp[]) => Promise<void>,
): ExtensionAPI {
  type Handler = (event: unknown, ctx: ExtensionContext) => unknown;
  const on = pi.on.bind(pi) as (event: string, handler: Handler) => () => void;
  /** Pi reports a hook's error itself, and blocks a tool whose guard threw. One that the session's end caused is none. */
  const inScope =
    (handler: Handler): Handler =>
    (payload, ctx) => {
      const result = scope.signal.aborted ? undefined : handler(payload, ctx);
      if (!(result instanceof Promise)) return result;
      return result.catch((error: unknown) => (scope.signal.aborted ? undefined : Promise.reject(error)));
    };
  return {
    ...pi,
    on: ((event: string, handler: Handler) => {
      const hook = event === "session_shutdown" ? handler : inScope(handler);
      return on(event, (payload, ctx) => (system.enabled ? hook(payload, ctx) : undefined));
    }) as ExtensionAPI["on"],
    registerTool: (tool) => void system.tools.push(tool as unknown as ToolDefinition),
    // Pi keeps one transformer for each extension, so the suite registers its own and calls these from there.
    registerMarkdownTransformer: (transform) => void (system.transform = transform),
    registerCommand: (command, options) => {
      system.commands.push(command);
      const decline = async (_args: string, ctx: ExtensionContext): Promise<void> =>
        refuse(ctx, `${name} is switched off. Remove "sidekicks.${name}" from settings.json, then /reload.`);
      const obey: typeof options.handler = async (args, ctx) => {
        const help = HELP_REQUEST.test(args) ? (await system.help?.get())?.[command] : undefined;
        await (help ? showHelp(`/${command}`, [help]) : options.handler(args, ctx));
      };
      pi.registerCommand(command, {
        ...options,
        handler: (args, ctx) => runCommand(`/${command} ${args}`, () => (system.enabled ? obey : decline)(args, ctx)),
      });
    },
  };
}
