// Keeps a project's keys from models that the user has not shown them to.
import { basename, dirname, relative } from "node:path";
import { openRepository } from "../git/repository.ts";
import type { Boundary, Place } from "./boundary.ts";
import { mentionedPaths } from "./mentions.ts";

const SECRET_NAME =
  /^(?:\.env(?:rc|[._-].*)?|.+\.env|\.dev\.vars|\.(?:npmrc|netrc|pypirc)|id_(?:rsa|ecdsa|ed25519)|.+\.(?:pem|key|tfvars)|(?:secrets?|credentials)\.(?:json|ya?ml|toml))$/i;
const HARMLESS = /[._-](?:example|sample|template|dist)(?:\.\w+)?$|(?:^|\/)node_modules\//i;

/** Whether a file is named like one with secrets, is kept out of git, and is not one that the user has named. */
export async function isWithheld(boundary: Boundary, { path, name, stats }: Place): Promise<boolean> {
  if (!stats.isFile() || !SECRET_NAME.test(basename(path)) || HARMLESS.test(name)) return false;
  if (boundary.extraRoots.includes(path)) return false;
  if ((await mentionedPaths(boundary.userWords, boundary)).inside.includes(name)) return false;
  return !(await isSharedInGit(path));
}

/** Outside a repository nothing says that the file is meant to be seen. */
async function isSharedInGit(path: string): Promise<boolean> {
  const opened = await openRepository(dirname(path));
  if (opened.kind === "failed") return false;
  const { repository } = opened;
  const args = ["ls-files", "--cached", "--others", "--exclude-standard", "--", relative(repository.root, path)];
  const listed = await repository.run(args);
  return listed.kind === "done" && listed.stdout !== "";
}

export async function refuseIfWithheld(boundary: Boundary, place: Place): Promise<void> {
  if (await isWithheld(boundary, place))
    throw new Error(`${place.name} is not in git and may hold secrets. Only the user can open it, by naming it.`);
}
