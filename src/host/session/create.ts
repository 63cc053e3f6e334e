// The entry of dist/session.js. Nothing that it imports may import a package of Pi's at run time.
import type { ProviderHeaders, ProviderResponse } from "@earendil-works/pi-ai";
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { type Clock, systemClock } from "../../base/clock.ts";
import { Coordinator } from "../coordinator.ts";
import { newsFolder, projectOf, queueFolder } from "../../base/project.ts";
import { readSwitches } from "../../base/settings/switches.ts";
import type { CommandHelp, SystemName } from "../../base/systems.ts";
import { errorText, stylesOnly } from "../../base/text/plain.ts";
import type { UiBundle } from "../../base/view-contracts.ts";
import { SessionLocks } from "./locks.ts";
import { Entries } from "./entries.ts";
import { Handoff } from "../handoff/transfer.ts";
import { watchNeighbours } from "./neighbours.ts";
import { say } from "../screen/output.ts";
import { watchShell } from "../tools/shell.ts";
import { inValidOrder } from "../provider/message-order.ts";
import type { Session, Suite, SystemEntry, Systems } from "../suite.ts";
import { lazy } from "./lazy.ts";
import { catchMissedCommands } from "./missed-commands.ts";
import { coordinatorHost, reportRuns } from "./runs.ts";
import { Scope } from "./scope.ts";
import { switchable } from "./switchable.ts";

/** What the host takes from the layer of commands. */
interface SuiteCommand {
  runSidekicks(pi: ExtensionAPI, session: Session, systems: Systems, args: string): Promise<void>;
  completeSidekicks(typed: string): AutocompleteItem[] | null;
  showHelp(session: Session, title: string, helps: readonly CommandHelp[]): Promise<void>;
}

/** Modules that lie above the host, or that use Pi's packages and so need a file that Pi's own loader runs. */
interface Loaders {
  cards: () => Promise<typeof import("../screen/cards.ts")>;
  command: () => Promise<SuiteCommand>;
  printMode: () => Promise<typeof import("./print-mode.ts")>;
  ui: () => Promise<UiBundle>;
}

/** Event contexts cannot navigate or open a session. Dispatching our own command yields one that can. */
const BIND = "--bind-session";

export function createSuite(
  pi: ExtensionAPI,
  load: Loaders,
  clock: Clock = systemClock,
): (system: SystemName) => Suite {
  const systems = new Map<SystemName, SystemEntry>();
  const starting = Promise.withResolvers<void>();
  const mainHeaders = new Map<string, ProviderHeaders>();
  let mainResponse: ProviderResponse | undefined;
  let project: string | undefined;
  let bound: ExtensionCommandContext | undefined;
  const reportBug = (error: unknown): void => say(base.ctx, `pi-sidekicks hit a bug: ${errorText(error)}`, "error");
  const scope = new Scope(clock, reportBug);
  const coordinator = new Coordinator(coordinatorHost(pi, () => session, reportBug));
  const base = {
    scope,
    coordinator,
    get ctx() {
      if (!bound) throw new Error("pi-sidekicks was used before its session started.");
      return bound;
    },
  };
  const isOurTool = (name: string): boolean =>
    [...systems.values()].some(({ tools }) => tools.some((tool) => tool.name === name));
  const session: Session = {
    scope,
    coordinator,
    clock,
    get ctx() {
      return base.ctx;
    },
    get project() {
      return (project ??= projectOf(base.ctx.cwd));
    },
    goalNews: (agentDir) => newsFolder(agentDir, session.project),
    goalQueue: queueFolder,
    handoff: new Handoff(pi, base),
    entries: new Entries(pi, base),
    locks: new SessionLocks(base),
    shell: watchShell(pi, base),
    neighbours: watchNeighbours(pi, isOurTool),
    started: starting.promise,
    mainHeaders,
    get mainResponse() {
      return mainResponse;
    },
    standaloneNotes: new Set(),
    lazy,
    loadUi: load.ui,
    card: (view, data) => {
      scope.task(() => scope.wait(starting.promise).then(() => cards.get()));
      return {
        render: (width) => cards.loaded?.lines(view, data, width) ?? [],
        invalidate: () => cards.loaded?.forget(),
      };
    },
  };
  const cards = lazy(async () => (await load.cards()).createCards(session));
  const suiteCommand = lazy(load.command);
  const printMode = lazy(load.printMode);
  const runCommand = async (line: string, command: () => Promise<void>): Promise<void> => {
    if (session.handoff.holdInput({ text: line, expand: true })) return;
    // The session_start hooks of extensions that loaded earlier may still be running.
    if (!bound) await starting.promise;
    try {
      await (session.ctx.mode === "print"
        ? (await printMode.get()).withoutOldAnswer({ pi, session }, command)
        : command());
    } catch (error) {
      // A handoff can replace the session under a command, and Pi's objects then throw.
      if (!scope.signal.aborted) throw error;
    }
  };

  pi.registerCommand("sidekicks", {
    description: "Show each sidekick's state, commands and spend, and set things up",
    getArgumentCompletions: async (typed) => (await suiteCommand.get()).completeSidekicks(typed),
    handler: async (args, ctx) => {
      bound = ctx;
      session.locks.announce();
      starting.resolve();
      if (args !== BIND)
        await runCommand(`/sidekicks ${args}`, async () =>
          (await suiteCommand.get()).runSidekicks(pi, session, systems, args),
        );
    },
  });
  pi.on("session_start", () => {
    // Pi renames a command that is registered twice, as when the suite is both installed and loaded by path.
    for (const { name } of pi.getCommands()) {
      if (/^sidekicks(:\d+)?$/.test(name)) pi.sendUserMessage(`/${name} ${BIND}`, { expandPromptTemplates: true });
    }
    const switches = readSwitches(pi.getSettings(), systems.keys()).settings;
    for (const [name, system] of systems) {
      system.enabled = switches[name] !== false;
      // Settings cannot be read earlier. Tools registered this late also leave Pi able to start beside a rival.
      if (system.enabled) for (const tool of system.tools) pi.registerTool(tool);
    }
  });
  pi.on("agent_start", () => session.locks.announce(true));
  pi.on("before_provider_headers", (event, ctx) => {
    if (ctx.model) mainHeaders.set(ctx.model.provider, event.headers);
    mainResponse = undefined;
  });
  pi.on("after_provider_response", (event) => void (mainResponse = event));
  pi.on("context_with_system", ({ messages }, ctx) => ({
    messages: inValidOrder(messages, ctx.model, session.standaloneNotes),
  }));
  pi.on("session_shutdown", () => {
    // A run that was about to begin goes on in the disposed session, where nothing else could stop it.
    pi.on("tool_call", () => ({ block: true, reason: "The session has ended.", terminate: true }));
    scope.end();
    coordinator.close();
  });
  // Objectives, questions and side answers are ordinary messages, whose escapes Pi would pass to the terminal.
  pi.registerMarkdownTransformer((markdown, context) =>
    stylesOnly([...systems.values()].reduce((text, system) => system.transform?.(text, context) ?? text, markdown)),
  );
  catchMissedCommands(
    pi,
    (name) => name === "sidekicks" || [...systems.values()].some(({ commands }) => commands.includes(name)),
  );
  reportRuns(pi, session.coordinator);

  return (name) => {
    const system: SystemEntry = { enabled: true, commands: [], tools: [] };
    systems.set(name, system);
    return {
      pi: switchable(pi, name, system, scope, runCommand, async (...page) =>
        (await suiteCommand.get()).showHelp(session, ...page),
      ),
      session,
      describeWith: (report) => (system.report = report),
      helpWith: (help) => (system.help = lazy(help)),
    };
  };
}
