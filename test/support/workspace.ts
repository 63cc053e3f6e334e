// A temporary project and agent folder, wired to a scripted model. Tests, benchmarks and the demo all run Pi in one.
import { globSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Script, startModelServer } from "./model-server.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PI_CLI =
  process.env.SIDEKICKS_PI_CLI ?? join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

const price = (input, output) => ({ input, output, cacheRead: input / 10, cacheWrite: 0 });

/** The models of the provider "scripted". Prices are dollars per million tokens. */
const MODELS = {
  main: { reasoning: true, input: ["text", "image"], contextWindow: 200_000, maxTokens: 32_000, cost: price(3, 15) },
  oracle: { reasoning: true, input: ["text", "image"], contextWindow: 400_000, maxTokens: 64_000, cost: price(10, 50) },
  small: { reasoning: false, input: ["text"], contextWindow: 128_000, maxTokens: 8_000, cost: price(0.25, 1) },
};

export interface WorkspaceOptions {
  script?: Script;
  settings?: object;
  /** Project files, by relative path. */
  files?: Record<string, string | Buffer>;
  /** Files in the agent folder, such as "pi-escalate.json" or "extensions/other.ts". */
  agentFiles?: Record<string, string | Buffer>;
  /** Skill descriptions, by name. */
  skills?: Record<string, string>;
  /** Fields to change on a model, or further models, by id. */
  models?: Record<string, object>;
  /** Fields to change on the provider, such as `api` or `compat`. */
  provider?: object;
}

export type Workspace = Awaited<ReturnType<typeof createWorkspace>>;

export function writeFiles(folder: string, files: Record<string, string | Buffer>) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export async function createWorkspace(options: WorkspaceOptions = {}) {
  const server = await startModelServer(options.script);
  const home = realpathSync(mkdtempSync(join(tmpdir(), "sidekicks-")));
  const cwd = join(home, "project");
  const agentDir = join(home, "agent");
  const models = Object.keys({ ...MODELS, ...options.models }).map((id) => ({
    id,
    ...(MODELS[id] ?? MODELS.main),
    ...options.models?.[id],
  }));
  const provider = { baseUrl: server.url, api: "openai-completions", apiKey: "none", models, ...options.provider };
  const settings = {
    defaultProvider: "scripted",
    defaultModel: "main",
    quietStartup: true,
    theme: "dark",
    cacheWarming: "off",
    defaultProjectTrust: "always",
    retry: { enabled: false },
    ...options.settings,
  };
  const skills = Object.entries(options.skills ?? {}).map(([name, description]) => [
    `skills/${name}/SKILL.md`,
    `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n# ${name}\n`,
  ]);
  mkdirSync(cwd);
  writeFiles(cwd, options.files ?? {});
  writeFiles(agentDir, {
    "models.json": JSON.stringify({ providers: { scripted: provider } }),
    "settings.json": JSON.stringify(settings, null, 2),
    ...Object.fromEntries(skills),
    ...options.agentFiles,
  });

  const cleanups: (() => unknown)[] = [];
  return {
    server,
    home,
    cwd,
    agentDir,
    /** Holds no provider key, and none of the user's folders. */
    env: {
      PATH: process.env.PATH!,
      TMPDIR: tmpdir(),
      LANG: "C.UTF-8",
      HOME: home,
      PI_CODING_AGENT_DIR: agentDir,
      PI_OFFLINE: "1",
    },
    /** Session files, oldest first. */
    sessionFiles: () => globSync(join(agentDir, "sessions/*/*.jsonl")).sort(),
    /** What the server has charged, in dollars. */
    bill: () =>
      server.requests.reduce((sum, { model, billed }) => {
        const { cost } = models.find(({ id }) => id === model);
        return billed ? sum + (billed.input * cost.input + billed.output * cost.output) / 1e6 : sum;
      }, 0),
    onClose: (cleanup: () => unknown) => void cleanups.unshift(cleanup),
    async close() {
      try {
        for (const cleanup of cleanups.splice(0)) await cleanup();
      } finally {
        server.close();
        rmSync(home, { recursive: true, force: true, maxRetries: 5 });
      }
    },
  };
}

export function readEntries(sessionFile: string) {
  return readFileSync(sessionFile, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
