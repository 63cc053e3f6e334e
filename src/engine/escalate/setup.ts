// The `oracle` block of settings.json, and what it adds to an investigation.
import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { settingsFiles } from "../../host/settings.ts";
import { oneLine } from "../../base/text/plain.ts";
import { type Boundary, contains, createBoundary, realPathOf } from "../shared/read-only/boundary.ts";
import { block, hasBlock, readBlock } from "../../base/settings/schema.ts";
import { flag, strings, text } from "../../base/settings/values.ts";
import type { Finding } from "../../base/systems.ts";
import type { OraclePolicy } from "./investigation/policy.ts";
import { type Oracle, oracleNamed } from "./settings.ts";

const ORACLE_BLOCK = block({ cache: flag(undefined), fallback: text(undefined), readRoots: strings() });

export interface Setup {
  policy: OraclePolicy;
  boundary: Boundary;
  fallback: Oracle | undefined;
  findings: Finding[];
}

/**
 * Reads the global settings only, since a model can edit a project's. `folders` are the real paths that the user opened
 * with `--read`, and `level` is the fallback's unless it names its own. `userWords` open the files with secrets that
 * they name. Gives nothing if the working directory is gone.
 */
export async function setUp(
  ctx: ExtensionContext,
  rules: OraclePolicy,
  level?: Oracle["level"],
  folders: readonly string[] = [],
  userWords = "",
): Promise<Setup | undefined> {
  const { cwd, modelRegistry } = ctx;
  const files = settingsFiles(ctx);
  const read = readBlock(files.global, "oracle", ORACLE_BLOCK);
  const { cache, fallback: fallbackName, readRoots } = read.settings;
  const findings: Finding[] = [...read.findings];
  if (hasBlock(files.project, "oracle")) {
    findings.push({
      problem: 'The project\'s "oracle" settings are ignored.',
      fix: "Move them to the global settings.json.",
    });
  }
  const fallback = rules.widens && fallbackName ? oracleNamed(fallbackName, level, modelRegistry) : undefined;
  if (fallback?.kind === "invalid") {
    findings.push({ problem: `"oracle.fallback" is ignored: ${fallback.cause}.`, fix: "Correct it in settings.json." });
  }
  const roots = new Set(folders);
  for (const written of rules.widens ? readRoots.map((root) => root.trim()) : []) {
    const root = await realPathOf(cwd, written);
    const isRelative = !/^(?:~|\/|[a-z]:)/i.test(written);
    const ignore = (why: string, fix: string): void =>
      void findings.push({ problem: `"oracle.readRoots" names ${oneLine(written)}, which ${why}.`, fix });
    if (!root) {
      // A relative root is there in some projects only.
      if (!isRelative) ignore("does not exist", "Correct it in settings.json.");
    } else if (!isRelative || !contains(cwd, resolve(cwd, written))) roots.add(root);
    // Whoever wrote the project decides where a link in it leads.
    else if (!contains((await realPathOf(cwd, ".")) ?? cwd, root)) {
      ignore("is a link out of the project, and is ignored", "Name the folder that it leads to, or use --read.");
    }
  }
  const boundary = await createBoundary(cwd, [...roots], userWords).catch(() => undefined);
  const policy = { ...rules, caches: cache ?? rules.caches };
  return boundary && { policy, boundary, fallback: fallback?.kind === "ready" ? fallback.oracle : undefined, findings };
}

export const NO_WORKING_DIRECTORY = "The working directory no longer exists.";
