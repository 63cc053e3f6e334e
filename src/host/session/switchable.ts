import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { SystemName } from "../../engine/systems.ts";
import { refuse } from "../output.ts";
import type { SystemEntry } from "../suite.ts";

/** Pi's API for one system, whose hooks, commands and tools do nothing while it is switched off. */
export function switchable(
  pi: ExtensionAPI,
  name: SystemName,
  system: SystemEntry,
  runCommand: (command: () => Promise<void>) => Promise<void>,
): ExtensionAPI {
  type Handler = (event: unknown, ctx: ExtensionContext) => unknown;
  const on = pi.on.bind(pi) as (event: string, handler: Handler) => () => void;
  return {
    ...pi,
    on: ((event: string, handler: Handler) =>
      on(event, (payload, ctx) => (system.enabled ? handler(payload, ctx) : undefined))) as ExtensionAPI["on"],
    registerTool: (tool) => void system.tools.push(tool as unknown as ToolDefinition),
    registerCommand: (command, options) => {
      system.commands.push(command);
      const decline = async (_args: string, ctx: ExtensionContext): Promise<void> =>
        refuse(ctx, `${name} is switched off. Remove "sidekicks.${name}" from settings.json, then /reload.`);
      pi.registerCommand(command, {
        ...options,
        handler: (args, ctx) => runCommand(() => (system.enabled ? options.handler : decline)(args, ctx)),
      });
    },
  };
}
