// The real Pi in this process, through its SDK and its own extension loader, bound as an RPC client would bind it.
import {
  createAgentSessionFromServices,
  createAgentSessionRuntime,
  createAgentSessionServices,
  createCodemodeExtension,
  SessionManager,
} from "@earendil-works/pi-coding-agent";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createClock } from "./clock.ts";
import { until } from "./until.ts";
import { ROOT, type Workspace } from "./workspace.ts";

export interface SessionOptions {
  /** A session file to resume. */
  resume?: string;
  /** Factories of further extensions. They load after the suite. */
  extensions?: ((pi) => void)[];
  /** Runs Pi without the suite. */
  bare?: boolean;
}

export type PiSession = Awaited<ReturnType<typeof startSession>>;

export async function startSession(workspace: Workspace, options: SessionOptions = {}) {
  const { cwd, agentDir } = workspace;
  const outerEnv = { ...process.env };
  replaceEnv(workspace.env);

  const clock = createClock();
  const errors: string[] = [];
  const runtime = await createAgentSessionRuntime(
    async ({ sessionManager, sessionStartEvent }) => {
      globalThis.sidekicksTestClock = clock;
      const services = await createAgentSessionServices({
        cwd,
        agentDir,
        resourceLoaderOptions: {
          additionalExtensionPaths: options.bare ? [] : [join(ROOT, "test/support/clocked-suite.ts")],
          extensionFactories: [createCodemodeExtension(), ...(options.extensions ?? [])],
        },
      });
      errors.push(...services.resourceLoader.getExtensions().errors.map(({ error }) => error));
      const created = await createAgentSessionFromServices({ services, sessionManager, sessionStartEvent });
      return { ...created, services, diagnostics: services.diagnostics };
    },
    {
      cwd,
      agentDir,
      sessionManager: options.resume ? SessionManager.open(options.resume) : SessionManager.create(cwd),
    },
  );

  let stopped = false;
  const pi = {
    runtime,
    /** The current session. A handoff or /new replaces it. */
    get session() {
      return runtime.session;
    },
    /** Extension errors. */
    errors,
    notices: [] as string[],
    statuses: new Map<string, string | undefined>(),
    widgets: new Map<string, string[] | undefined>(),
    events: [] as any[],
    /** The answer to confirmation dialogs, and the titles of those asked. */
    confirm: { answer: true, asked: [] as string[] },
    branch: (): any[] => runtime.session.sessionManager.getBranch(),
    cost: () => runtime.session.getSessionStats().cost,
    /** Submits a line. Resolves when its command has returned or its run has settled. */
    submit: (text: string, promptOptions = {}) => runtime.session.prompt(text, { source: "rpc", ...promptOptions }),
    /** Submits a line, and waits until Pi is at rest. */
    async send(text: string) {
      await pi.submit(text);
      await pi.idle();
    },
    /** Waits until Pi has been idle, with no new event or request, for several turns of the event loop. */
    async idle() {
      const activity = () => pi.events.length + workspace.server.requests.length;
      await until(async () => {
        const before = activity();
        for (let turn = 0; turn < 4; turn++) await sleep(5);
        return runtime.session.isIdle && activity() === before;
      });
    },
    clock,
    /** Moves the suite's clock on, and waits for what its timers start. Use it to show that nothing happens. */
    async advance(ms: number) {
      await clock.advance(ms);
      await pi.idle();
    },
    async stop() {
      if (stopped) return;
      stopped = true;
      await runtime.dispose();
      replaceEnv(outerEnv);
    },
  };

  async function bind() {
    const { session } = runtime;
    session.subscribe((event) => pi.events.push(event));
    await session.bindExtensions({
      mode: "rpc",
      uiContext: {
        ...session.extensionRunner.getUIContext(),
        notify: (text) => pi.notices.push(text),
        setStatus: (key, text) => pi.statuses.set(key, text),
        setWidget: (key, lines) => pi.widgets.set(key, lines),
        confirm: async (title) => {
          pi.confirm.asked.push(title);
          return pi.confirm.answer;
        },
      },
      commandContextActions: {
        waitForIdle: () => session.waitForIdle(),
        newSession: (sessionOptions) => runtime.newSession(sessionOptions),
        fork: (entryId, forkOptions) => runtime.fork(entryId, forkOptions),
        navigateTree: (targetId, treeOptions) => session.navigateTree(targetId, treeOptions),
        switchSession: (path, switchOptions) => runtime.switchSession(path, switchOptions),
        reload: () => session.reload(),
      },
      onError: ({ event, error, stack }) => errors.push(`${event}: ${stack ?? error}`),
    });
  }

  workspace.onClose(() => pi.stop());
  runtime.setRebindSession(bind);
  await bind();
  return pi;
}

function replaceEnv(env) {
  for (const key of Object.keys(process.env)) delete process.env[key];
  Object.assign(process.env, env);
}
