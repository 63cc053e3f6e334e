import { existsSync } from "node:fs";
import { dirname, join, matchesGlob, relative, resolve } from "node:path";
import type { FindToolInput, GrepToolInput } from "@earendil-works/pi-coding-agent";
import { type Boundary, enter, type Place } from "./boundary.ts";
import { type Page, within } from "./page.ts";
import { MOST_OUTPUT_MIB, MOST_SECONDS, runUtility, type UtilityRun } from "./utility.ts";

const MOST_RESULTS = 1000;
/** ripgrep holds a whole line in memory, and a file can be one line. */
export const LARGEST_SEARCHED_MIB = 64;
const NO_REQUIRE_GIT = "--no-require-git";
const RG_OPTIONS = [
  "--no-config",
  "--no-follow",
  "--hidden",
  `--max-filesize=${LARGEST_SEARCHED_MIB}M`,
  // Messages about ignore files quote them, and an ignore file can lie outside the root.
  "--no-messages",
  "--no-ignore-messages",
  "--color=never",
  "--null",
  "--with-filename",
  "--line-number",
  "--no-heading",
  "--crlf",
  "--max-columns=500",
  "--max-columns-preview",
];
const FD_OPTIONS = ["--glob", "--hidden", "--exclude=.git", "--no-global-ignore-file", "--show-errors", "--print0"];
const CLIPPED = "More results exist. Use a narrower search, or read with an offset.";

export async function grep(boundary: Boundary, input: GrepToolInput, page: Page, signal: AbortSignal): Promise<string> {
  const place = await enter(boundary, input.path);
  if (place.stats.isFile() && place.stats.size > LARGEST_SEARCHED_MIB * 2 ** 20) {
    throw new Error(`${place.name} is over ${LARGEST_SEARCHED_MIB} MiB. Use read with an offset.`);
  }
  const limit = within(input.limit ?? 100, 1, MOST_RESULTS);
  const [folder, target] = place.stats.isFile() ? [dirname(place.path), place.path] : [place.path, "."];
  const glob = place.stats.isFile() ? undefined : input.glob?.replace(/^(!?)\.?\//, "$1");
  const args = [
    ...RG_OPTIONS,
    ...gitRule(folder),
    `--max-count=${limit + 1}`,
    `--context=${within(input.context ?? 0, 0, MOST_RESULTS)}`,
    ...(input.ignoreCase ? ["--ignore-case"] : []),
    ...(input.literal ? ["--fixed-strings"] : []),
    ...globOptions(glob),
    "--glob=!.git",
    "--",
    input.pattern,
    target,
  ];
  const run = await runUtility("rg", args, folder, signal);
  if (run.end === 2 && run.stderr && !run.stdout) throw new Error(run.stderr.trim());

  const rows = records(run.stdout, "\n").flatMap((record) => {
    const [, file, line, mark, text] = /^([^\0]+)\0(\d+)([:-])(.*?)\r?$/s.exec(record) ?? [];
    return file ? [{ file, line: Number(line), mark, text }] : [];
  });
  let matches = 0;
  const places = new Map<string, Place | undefined>();
  // Files finish in any order. The sort is stable, so each file's lines keep theirs.
  for (const { file, line, mark, text } of rows.sort((a, b) => a.file.localeCompare(b.file))) {
    if (!places.has(file)) {
      const path = resolve(folder, file);
      places.set(file, fitsGlob(relative(folder, path), glob) ? await boundary.exact(path) : undefined);
    }
    const name = places.get(file)?.name;
    if (name === undefined) continue;
    if (mark === ":") matches++;
    if (matches > limit || !page.add(`${name}${mark}${line}${mark} ${text}`, { name, line })) {
      page.notice(CLIPPED);
      break;
    }
  }
  noteEnding(page, run, run.end === 2);
  return page.text("No matches found");
}

/** An including `--glob` would bring ignored files back, `.env` among them. A file type does not, but sees only names. */
function globOptions(glob: string | undefined): string[] {
  if (glob?.startsWith("!")) return [`--glob=${glob}`];
  const name = glob && /(?:^|\/)((?:[^/{}:]|\{[^/{}:]*\})+)$/.exec(glob)?.[1];
  return name ? [`--type-add=wanted:${name}`, "--type=wanted"] : [];
}

function fitsGlob(file: string, glob: string | undefined): boolean {
  if (!glob || glob.startsWith("!")) return true;
  // Node's wildcards skip names that start with a dot, and ripgrep's do not.
  const undotted = (text: string): string => text.replaceAll(".", "\ue000");
  return matchesGlob(undotted(file), undotted(glob.includes("/") ? glob : `**/${glob}`));
}

export async function find(boundary: Boundary, input: FindToolInput, page: Page, signal: AbortSignal): Promise<string> {
  const folder = await enter(boundary, input.path);
  if (!folder.stats.isDirectory()) throw new Error(`${folder.name} is not a directory.`);
  const limit = within(input.limit ?? MOST_RESULTS, 1, MOST_RESULTS);
  const args = [...FD_OPTIONS, ...fdPattern(input.pattern, folder.path)];
  let run = await runUtility("fd", [...gitRule(folder.path), ...args], folder.path, signal);
  if (run.end === 2 && run.stderr.includes(NO_REQUIRE_GIT)) {
    // Debian's fd 8.6 lacks the option, but can be handed the folder's own rules.
    const rules = await boundary.exact(join(folder.path, ".gitignore"));
    if (rules?.stats.isFile()) args.unshift(`--ignore-file=${rules.path}`);
    run = await runUtility("fd", args, folder.path, signal);
  }
  if (typeof run.end === "number" && run.end !== 0 && !run.stdout) throw new Error(run.stderr.trim());

  let found = 0;
  for (const entry of records(run.stdout, "\0").sort()) {
    const place = await boundary.exact(resolve(folder.path, entry));
    if (!place) continue;
    // A link is listed under its own name.
    const name = join(folder.name, entry).replace(/[/\\]?$/, place.stats.isDirectory() ? "/" : "");
    if (++found > limit || !page.add(name)) {
      page.notice(CLIPPED);
      break;
    }
  }
  noteEnding(page, run, run.stderr !== "");
  return page.text("No files found");
}

/** fd matches a pattern that has a slash against the absolute path, and ignores case unless it sees a capital. */
function fdPattern(written: string, folder: string): string[] {
  const pattern = written.replace(/^\.\//, "");
  if (!pattern.includes("/")) return ["--", pattern];
  const prefix = pattern.startsWith("/") ? "" : `${folder.replace(/[\\*?[\]{}]/g, "\\$&").replace(/\/$/, "")}/`;
  return ["--full-path", ...(pattern === pattern.toLowerCase() ? ["--ignore-case"] : []), "--", prefix + pattern];
}

/** Outside a repository .gitignore counts only on request. Inside one, that request would cross nested repositories. */
function gitRule(folder: string): string[] {
  if (existsSync(join(folder, ".git"))) return [];
  return dirname(folder) === folder ? [NO_REQUIRE_GIT] : gitRule(dirname(folder));
}

/** What follows the last terminator is empty, or was cut. */
function records(output: string, terminator: string): string[] {
  return output.split(terminator).slice(0, -1);
}

function noteEnding(page: Page, { end }: UtilityRun, partial: boolean): void {
  if (end === "output") page.notice(`The search was clipped at ${MOST_OUTPUT_MIB} MiB of output.`);
  else if (end === "time") page.notice(`The search was stopped after ${MOST_SECONDS} seconds.`);
  else if (partial) page.notice("Some paths could not be searched.");
}
