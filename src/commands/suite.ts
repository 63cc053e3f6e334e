import type { AssistantMessage, ProviderHeaders } from "@earendil-works/pi-ai";
import type {
  ExtensionAPI,
  ExtensionCommandContext,
  ExtensionContext,
  ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { Coordinator, type CoordinatorHost } from "../engine/coordinator.ts";
import type { SystemName, SystemReport } from "../engine/systems.ts";
import { coloursOnly, errorText, plainText } from "../text/plain.ts";

/** What the four systems share. One is built for each Pi session, and ends with it. */
export interface Session {
  readonly coordinator: Coordinator;
  /** The session's live command context. It exists from `session_start` until `closed` aborts. */
  readonly ctx: ExtensionCommandContext;
  /** Resolves once `ctx` exists. After a reload or a resume, Pi calls renderers earlier than that. */
  readonly started: Promise<void>;
  /** Aborts when the session shuts down. Its listeners can still use `ctx`; nothing after them can. */
  readonly closed: AbortSignal;
  /** The headers of the latest main request to each provider. */
  readonly mainHeaders: ReadonlyMap<string, ProviderHeaders>;
  /** Wraps a dynamic import, so that its code loads on first use. `load` must not wait for another Lazy. */
  lazy<T>(load: () => Promise<T>): Lazy<T>;
}

/** One system's view of the session. */
export interface Suite {
  /** Pi's API. Hooks, commands and tools registered through it obey `sidekicks.<system>: false`. */
  readonly pi: ExtensionAPI;
  readonly session: Session;
  /** Supplies the system's part of /sidekicks. */
  describeWith(report: () => Promise<SystemReport>): void;
}

export interface Lazy<T> {
  get(): Promise<T>;
  /** The value if it has loaded, for hooks that have nothing to do before then. */
  readonly loaded: T | undefined;
}

export interface SystemEntry {
  enabled: boolean;
  commands: string[];
  tools: ToolDefinition[];
  report?: () => Promise<SystemReport>;
}

/** Event contexts cannot navigate or open a session. Dispatching our own command yields one that can. */
const BIND = "--bind-session";

/** Tells the user one thing: as a notification, or on standard error where Pi has no UI. */
export function say(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(plainText(text), level);
  else process.stderr.write(`${plainText(text)}\n`);
}

/** Completes subcommands. A fully typed one offers nothing, so that a single Enter runs it. */
export function completeFrom(items: readonly AutocompleteItem[], typed: string): AutocompleteItem[] | null {
  if (items.some((item) => item.value.trim() === typed.trim())) return null;
  const matches = items.filter((item) => item.value.startsWith(typed));
  return matches.length > 0 ? matches : null;
}

export function createSuite(pi: ExtensionAPI): (system: SystemName) => Suite {
  const systems = new Map<SystemName, SystemEntry>();
  const starting = Promise.withResolvers<void>();
  const closing = new AbortController();
  const mainHeaders = new Map<string, ProviderHeaders>();
  let bound: ExtensionCommandContext | undefined;
  const session: Session = {
    coordinator: new Coordinator(coordinatorHost(pi, () => session.ctx)),
    get ctx() {
      if (!bound) throw new Error("pi-sidekicks was used before its session started.");
      return bound;
    },
    started: starting.promise,
    closed: closing.signal,
    mainHeaders,
    lazy,
  };
  const overview = lazy(() => import("./overview/show.ts"));
  const printMode = lazy(() => import("./print-mode.ts"));
  const runCommand = async (command: () => Promise<void>): Promise<void> => {
    try {
      await (session.ctx.mode === "print"
        ? (await printMode.get()).withoutOldAnswer({ pi, session }, command)
        : command());
    } catch (error) {
      // A handoff can replace the session under a command, and Pi's objects then throw.
      if (!closing.signal.aborted) throw error;
    }
  };

  pi.registerCommand("sidekicks", {
    description: "Show each sidekick's state and spend, with a health check",
    handler: async (args, ctx) => {
      bound = ctx;
      starting.resolve();
      if (args !== BIND) await runCommand(async () => (await overview.get()).showOverview(pi, session, systems));
    },
  });
  pi.on("session_start", () => {
    // Pi renames a command that is registered twice, as when the suite is both installed and loaded by path.
    for (const { name } of pi.getCommands()) {
      if (/^sidekicks(:\d+)?$/.test(name)) pi.sendUserMessage(`/${name} ${BIND}`, { expandPromptTemplates: true });
    }
    const switches = (pi.getSettings() as { sidekicks?: Record<string, unknown> }).sidekicks;
    for (const [name, system] of systems) {
      system.enabled = switches?.[name] !== false;
      // Settings cannot be read earlier. Tools registered this late also leave Pi able to start beside a rival.
      if (system.enabled) for (const tool of system.tools) pi.registerTool(tool);
    }
  });
  pi.on("before_provider_headers", (event, ctx) => {
    if (ctx.model) mainHeaders.set(ctx.model.provider, event.headers);
  });
  pi.on("session_shutdown", () => {
    closing.abort();
    session.coordinator.close();
  });
  // Objectives, questions and side answers are ordinary messages, whose escapes Pi would pass to the terminal.
  pi.registerMarkdownTransformer(coloursOnly);
  reportRuns(pi, session.coordinator);

  return (name) => {
    const system: SystemEntry = { enabled: true, commands: [], tools: [] };
    systems.set(name, system);
    return {
      pi: switchable(pi, name, system, runCommand),
      session,
      describeWith: (report) => (system.report = report),
    };
  };
}

/** Pi's loader hands out half-evaluated modules to imports that overlap, so loads take turns. */
let lastLoad: Promise<unknown> = Promise.resolve();

function lazy<T>(load: () => Promise<T>): Lazy<T> {
  let loading: Promise<T> | undefined;
  let value: T | undefined;
  return {
    get: () => {
      if (!loading) lastLoad = loading = lastLoad.then(load, load).then((result) => (value = result));
      return loading;
    },
    get loaded() {
      return value;
    },
  };
}

function switchable(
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
      const refuse = async (_args: string, ctx: ExtensionContext): Promise<void> => {
        say(ctx, `${name} is switched off. Remove "sidekicks.${name}" from settings.json, then /reload.`, "warning");
        if (!ctx.hasUI) process.exitCode = 1;
      };
      pi.registerCommand(command, {
        ...options,
        handler: (args, ctx) => runCommand(() => (system.enabled ? options.handler : refuse)(args, ctx)),
      });
    },
  };
}

function coordinatorHost(pi: ExtensionAPI, ctx: () => ExtensionContext): CoordinatorHost {
  return {
    isIdle: () => ctx().isIdle(),
    hasQueuedInput: () => ctx().hasPendingMessages(),
    obstacle: () => {
      const { model, modelRegistry } = ctx();
      if (!model) return "No model is selected. Choose one with /model.";
      if (!modelRegistry.hasConfiguredAuth(model)) return `${model.provider} has no credentials. Run /login.`;
      return undefined;
    },
    open: (opening) => {
      if (opening.kind === "note") pi.sendMessage(opening.note, { triggerTurn: true });
      else pi.sendUserMessage([{ type: "text", text: opening.text }, ...(opening.images ?? [])]);
    },
    append: (note) => pi.sendMessage(note, { triggerTurn: false }),
    reportBug: (error) => say(ctx(), `pi-sidekicks hit a bug: ${errorText(error)}`, "error"),
  };
}

/** Registered before any system's hooks, so that they all see the run's owner. */
function reportRuns(pi: ExtensionAPI, coordinator: Coordinator): void {
  let response: AssistantMessage | undefined;
  let signal: AbortSignal | undefined;
  pi.on("input", (event) => {
    if (event.source !== "extension") coordinator.foreignInput();
  });
  pi.on("before_agent_start", (event) => {
    coordinator.runBegan(event.messageType === "custom" ? event.message : event);
  });
  pi.on("agent_start", (_event, ctx) => {
    coordinator.runBegan({});
    signal = ctx.signal;
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") response = message;
  });
  pi.on("agent_settled", (event) => {
    const last = response;
    // Older hosts do not say whether the run was aborted.
    const aborted = event.aborted || signal?.aborted || last?.stopReason === "aborted";
    response = signal = undefined;
    const outcome = aborted ? "aborted" : last?.stopReason === "error" ? "error" : "completed";
    return coordinator.runSettled({ outcome, error: last?.errorMessage, response: last });
  });
}
