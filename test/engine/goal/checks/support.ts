import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { checksIn } from "../../../support/checks.ts";
import { commitAll } from "../../../support/git.ts";
import { writeFiles } from "../../../support/workspace.ts";

/** A repository with these files committed, and the goal's checks on it. */
export function project(files: Record<string, string>) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "checks-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const cwd = join(root, "project");
  writeFiles(cwd, files);
  return { cwd, git: commitAll(cwd), write: (more) => writeFiles(cwd, more), ...checksIn(cwd, join(root, "agent")) };
}
