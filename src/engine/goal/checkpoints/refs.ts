// Refs keep a goal's objects from `git gc`. They are no branches or tags, so a plain push or fetch leaves them behind.
import { basename } from "node:path";
import type { Repository } from "../../shared/git/repository.ts";
import type { GoalFolder } from "../storage/goal-folder.ts";

const prefixOf = (folder: GoalFolder): string => `refs/sidekicks/${basename(folder.path)}/`;

export async function keepObjects(repository: Repository, folder: GoalFolder, ids: readonly string[]): Promise<void> {
  const input = [...new Set(ids)].map((id) => `update ${prefixOf(folder)}${id} ${id}\n`).join("");
  await repository.output(["update-ref", "--stdin"], { input });
}

export async function freeObjects(repository: Repository, folder: GoalFolder): Promise<void> {
  const input = await repository.output(["for-each-ref", "--format=delete %(refname)", prefixOf(folder)]);
  await repository.output(["update-ref", "--stdin"], { input });
}
