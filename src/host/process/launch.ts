// What a Pi was started with, so that another can be started with the same guards and rights. For Pi 1.7 to 1.11.0.
import { hash } from "node:crypto";
import { existsSync, globSync, readFileSync, statSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import {
  CONFIG_DIR_NAME,
  DefaultPackageManager,
  type ExtensionContext,
  getAgentDir,
  hasTrustRequiringProjectResources,
  parseArgs,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { isWithin } from "../../base/paths.ts";
import { someOf } from "../../base/text/format.ts";
import { switchedOffTools } from "../handoff/switched-off.ts";
import type { Suite } from "../suite.ts";

/** It holds no key, and nothing of the environment. */
export interface Launch {
  /** For Pi's command line, with absolute paths. */
  flags: string[];
  /** The paths among them. */
  files: string[];
  tools: string[];
  trusted: boolean;
  /** What Pi loads by itself. The project's files, which a model can edit, come with a digest. */
  extensions: Record<string, string>;
}

const PATH_FLAG = /^(?:-e|--(?:extension|skill|prompt-template|theme|(?:append-)?system-prompt))$/;
const SECRET_FLAG = /(?:key|token|secret|password)$/i;

/** Why this Pi cannot start another. */
export function launchObstacle({ pi, session }: Suite): string | undefined {
  if (process.platform === "win32") return "it needs Linux or macOS";
  if (!/^pi(?:-rpc)?$/.test(process.title)) return "this Pi is part of another program, which cannot be started again";
  const off = switchedOffTools(pi, session);
  return off.length > 0
    ? `an extension has switched off ${off.join(", ")}, as plan mode does, and a new Pi would undo that`
    : undefined;
}

/** `root` is the folder whose files count as the project's. */
export async function recordLaunch({ pi, session: { ctx } }: Suite, root: string): Promise<Launch | { why: string }> {
  const { resumeFlags, unknownFlags, apiKey } = parseArgs(process.argv.slice(2));
  if (!resumeFlags) return { why: "it needs Pi 1.7 or later" };
  const secret = apiKey
    ? "api-key"
    : [...unknownFlags].find(([name, is]) => is !== true && SECRET_FLAG.test(name))?.[0];
  if (secret)
    return { why: `the value of --${secret} is never stored or passed on. Use /login, or an environment variable` };
  const isFile = (value: string, at: number): boolean => PATH_FLAG.test(resumeFlags[at - 1] ?? "") && existsSync(value);
  const trusted = trustsProject(ctx);
  return {
    flags: [
      ...resumeFlags.map((value, at) => (isFile(value, at) ? resolve(value) : value)),
      ...[...unknownFlags].map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`)),
      trusted ? "--approve" : "--no-approve",
    ],
    files: resumeFlags.filter(isFile).map((value) => resolve(value)),
    tools: pi.getActiveTools(),
    trusted,
    extensions: await extensionsIn(ctx.cwd, trusted, [root]),
  };
}

/** Pi also calls a project trusted that has nothing to trust, and would ask as soon as it had. */
export function trustsProject(ctx: ExtensionContext): boolean {
  return ctx.isProjectTrusted() && hasTrustRequiringProjectResources(ctx.cwd);
}

/** What a Pi in `cwd` would load differently now. Each of `roots` stands for the project's folder. */
export async function launchDifferences(launch: Launch, cwd: string, roots: string[]): Promise<string | undefined> {
  const [then, now] = [launch.extensions, await extensionsIn(cwd, launch.trusted, roots)];
  const differences = [
    ...launch.files.filter((file) => !existsSync(file)).map((file) => `${file} is missing`),
    ...Object.keys({ ...then, ...now })
      .filter((name) => then[name] !== now[name])
      .map((name) => `${name} ${name in then ? (name in now ? "has changed" : "is missing") : "is new"}`),
  ];
  return someOf(differences) || undefined;
}

/** Leaves on just the recorded tools, which other extensions may have changed while the first Pi ran. */
export function keepTools({ pi }: Suite, { tools }: Launch): void {
  const active = pi.getActiveTools();
  if (active.length !== tools.length || active.some((name) => !tools.includes(name))) pi.setActiveTools(tools);
}

async function extensionsIn(cwd: string, projectTrusted: boolean, roots: string[]): Promise<Launch["extensions"]> {
  const agentDir = getAgentDir();
  const settingsManager = SettingsManager.create(cwd, agentDir, { projectTrusted });
  const found = await new DefaultPackageManager({ cwd, agentDir, settingsManager }).resolve(async () => "skip");
  const config = join(cwd, CONFIG_DIR_NAME);
  const exclude = (path: string): boolean => basename(path) === "node_modules";
  const own = projectTrusted
    ? globSync(["{settings,mcp}.json", "extensions/**/*.{ts,js,mjs}"], { cwd: config, exclude })
    : [];
  const paths = [
    ...found.extensions.filter(({ enabled }) => enabled).map(({ path }) => path),
    ...own.map((path) => join(config, path)),
  ];
  return Object.fromEntries(
    paths.flatMap((path) => {
      if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return [];
      const root = roots.find((each) => isWithin(each, path));
      const isGlobal = !root || (isWithin(agentDir, path) && !isWithin(agentDir, root));
      return [isGlobal ? [path, ""] : [relative(root, path), hash("sha256", readFileSync(path))]];
    }),
  );
}
