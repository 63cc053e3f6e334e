import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { createBoundary } from "../../../../src/engine/shared/read-only/boundary.ts";
import { createConfinedTools } from "../../../../src/engine/shared/read-only/tools.ts";
import { writeFiles } from "../../../support/workspace.ts";

/** A temporary home that holds the root, "project". Paths of files and links are relative to the root. */
export function useTree(files = {}, links: Record<string, string> = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "sidekicks-")));
  const root = join(home, "project");
  vi.stubEnv("HOME", home);
  vi.stubEnv("PI_CODING_AGENT_DIR", join(home, "agent"));
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true, force: true });
  });
  mkdirSync(root);
  writeFiles(root, files);
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
  return { home, root };
}

export async function toolsAt(cwd: string, { extraRoots = [] as string[], ...options } = {} as any) {
  const boundary = await createBoundary(cwd, extraRoots);
  const evidence = new Map();
  const tools = createConfinedTools(boundary, { evidence, seesImages: true, ...options });
  const execute = (name: string, input: object, signal?: AbortSignal) =>
    tools.find((tool) => tool.name === name)!.execute("id", input, signal);
  /** What the oracle would read. */
  const run = (name: string, input: object, signal?: AbortSignal): Promise<string> =>
    execute(name, input, signal).then(
      ({ content }) => content.map((block: any) => block.text).join(""),
      (error) => `ERROR ${error.message}`,
    );
  return { boundary, evidence, execute, run };
}

export const numbered = (count: number, text = "line") =>
  Array.from({ length: count }, (_, index) => `${text} ${index + 1}\n`).join("");
