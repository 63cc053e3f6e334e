import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gitIn } from "../../test/support/git.ts";

const [FOLDERS, FILES_EACH] = [500, 100];

/** Commits 50,000 files, from d0/f0.txt on. */
export async function largeRepository(cwd: string) {
  for (let folder = 0; folder < FOLDERS; folder++) {
    mkdirSync(join(cwd, `d${folder}`));
    for (let file = 0; file < FILES_EACH; file++) writeFileSync(join(cwd, `d${folder}/f${file}.txt`), `${file}\n`);
  }
  // Git reads a file again for as long as it is no older than the index.
  await sleep(1100);
  const git = gitIn(cwd);
  git("init");
  git("add", "--all");
  git("commit", "--quiet", "--message=Start");
  return git;
}

export async function timed(work: () => unknown) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}
