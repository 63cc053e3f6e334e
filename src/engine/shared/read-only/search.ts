import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, matchesGlob, relative, resolve, sep } from "node:path";
import type { FindToolInput, GrepToolInput } from "@earendil-works/pi-coding-agent";
import { clip } from "../../../base/text/plain.ts";
import { type Boundary, contains, enter, type Place } from "./boundary.ts";
import { isWithheld, refuseIfWithheld } from "./secrets.ts";
import { type ToolOutput, within } from "./tool-output.ts";
import { MOST_OUTPUT_MIB, MOST_SECONDS, runSearch, type SearchRun } from "./search-binaries.ts";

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
const FD_OPTIONS = ["--hidden", "--exclude=.git", "--no-global-ignore-file", "--show-errors", "--print0"];
const CLIPPED = "More results exist. Use a narrower search, or read with an offset.";

const NAMED_LINKS = 5;

interface SearchScope {
  boundary: Boundary;
  /** The links under a folder whose targets a search of it does not reach. */
  linksIn?: (folder: Place, signal: AbortSignal) => Promise<string[]>;
}

export async function grep(
  { boundary, linksIn }: SearchScope,
  input: GrepToolInput,
  output: ToolOutput,
  signal: AbortSignal,
): Promise<string> {
  const place = await enter(boundary, input.path);
  await refuseIfWithheld(boundary, place);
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
  const [run, links] = await Promise.all([
    runSearch("rg", args, folder, signal),
    place.stats.isFile() ? [] : linksIn?.(place, signal),
  ]);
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
      const found = fitsGlob(relative(folder, path), glob) ? await boundary.exact(path) : undefined;
      // ripgrep searches an ignored folder that it is pointed at.
      places.set(file, found && !(await isWithheld(boundary, found)) ? found : undefined);
    }
    const name = places.get(file)?.name;
    if (name === undefined) continue;
    if (mark === ":") matches++;
    if (matches > limit || !output.add(`${name}${mark}${line}${mark} ${text}`, { name, line })) {
      output.notice(CLIPPED);
      break;
    }
  }
  noteEnding(output, run, run.end === 2);
  noteLinks(output, links);
  return output.text("No matches found");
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

export async function find(
  { boundary, linksIn }: SearchScope,
  input: FindToolInput,
  output: ToolOutput,
  signal: AbortSignal,
): Promise<string> {
  const folder = await enter(boundary, input.path);
  if (!folder.stats.isDirectory()) throw new Error(`${folder.name} is not a directory.`);
  const limit = within(input.limit ?? MOST_RESULTS, 1, MOST_RESULTS);
  const [run, links] = await Promise.all([
    runFd(boundary, folder, fdPattern(input.pattern, folder.path), signal),
    linksIn?.(folder, signal),
  ]);
  if (typeof run.end === "number" && run.end !== 0 && !run.stdout) throw new Error(run.stderr.trim());

  let found = 0;
  for (const entry of records(run.stdout, "\0").sort()) {
    const place = await boundary.exact(resolve(folder.path, entry));
    if (!place) continue;
    // A link is listed under its own name.
    const name = nameIn(folder, entry) + (place.stats.isDirectory() ? "/" : "");
    if (++found > limit || !output.add(name)) {
      output.notice(CLIPPED);
      break;
    }
  }
  noteEnding(output, run, run.stderr !== "");
  noteLinks(output, links);
  return output.text("No files found");
}

async function runFd(boundary: Boundary, folder: Place, query: string[], signal: AbortSignal): Promise<SearchRun> {
  const args = [...FD_OPTIONS, ...query];
  const run = await runSearch("fd", [...gitRule(folder.path), ...args], folder.path, signal);
  // Before 8.7, fd lacks the option, but can be handed the folder's own rules. Its usage errors exit with 1 or with 2.
  if (run.end === 0 || !run.stderr.includes(NO_REQUIRE_GIT)) return run;
  const rules = await boundary.exact(join(folder.path, ".gitignore"));
  if (rules?.stats.isFile()) args.unshift(`--ignore-file=${rules.path}`);
  return runSearch("fd", args, folder.path, signal);
}

/** Looks through each folder once. A link to something under the same folder hides nothing, and is left out. */
export function createLinkFinder(boundary: Boundary): NonNullable<SearchScope["linksIn"]> {
  const known = new Map<string, string[]>();
  return async (folder, signal) => {
    if (!known.has(folder.path)) {
      // grep works without fd.
      const run = await runFd(boundary, folder, ["--type=symlink"], signal).catch(() => undefined);
      const skipped: string[] = [];
      for (const entry of records(run?.stdout ?? "", "\0")
        .sort()
        .slice(0, MOST_RESULTS)) {
        const target = await boundary.exact(resolve(folder.path, entry));
        if (!target || !contains(folder.path, target.path)) skipped.push(nameIn(folder, entry));
      }
      known.set(folder.path, skipped);
    }
    return known.get(folder.path) ?? [];
  };
}

function nameIn(folder: Place, entry: string): string {
  return join(folder.name, entry).replaceAll(sep, "/").replace(/\/$/, "");
}

/**
 * A pattern with a slash is matched against the absolute path, as a regular expression: on Windows, fd before 10.5.1
 * matches no glob there. Case is ignored unless the pattern has a capital.
 */
export function fdPattern(written: string, folder: string): string[] {
  const pattern = written.replace(/^\.\//, "");
  if (!pattern.includes("/")) return ["--glob", "--", pattern];
  const prefix = isAbsolute(pattern) ? "" : `${folder.replace(/[/\\]$/, "")}/`.replace(/./gs, literal);
  const letterCase = pattern === pattern.toLowerCase() ? "--ignore-case" : "--case-sensitive";
  return ["--full-path", letterCase, "--", `^${prefix}${globAsRegex(pattern)}$`];
}

const SEPARATOR = String.raw`[/\\]`;
const WILDCARDS: Record<string, string> = {
  "**/": `(?:.*${SEPARATOR})?`,
  "**": ".*",
  "*": String.raw`[^/\\]*`,
  "?": String.raw`[^/\\]`,
};

function globAsRegex(glob: string): string {
  return glob.replace(/\\.|\*\*\/?|\[[^\]]+\]|\{[^{}]*\}|./gsu, (token) => {
    if (token.length === 1 || token.startsWith("*")) return WILDCARDS[token] ?? literal(token);
    if (token.startsWith("{")) return `(?:${token.slice(1, -1).split(",").map(globAsRegex).join("|")})`;
    return token.startsWith("\\") ? literal(token.slice(1)) : token.replace(/^\[!/, "[^");
  });
}

function literal(character: string): string {
  return /[/\\]/.test(character) ? SEPARATOR : character.replace(/[.+*?()|[\]{}^$]/, "\\$&");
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

function noteLinks(output: ToolOutput, links: readonly string[] = []): void {
  if (links.length > 0) output.notice(`Links that the search skipped: ${listLinks(links)}.`);
}

export function listLinks(links: readonly string[]): string {
  const named = links.slice(0, NAMED_LINKS).map((name) => clip(name, 80));
  const rest = links.length - named.length;
  return named.join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

function noteEnding(output: ToolOutput, { end }: SearchRun, partial: boolean): void {
  if (end === "output") output.notice(`The search was clipped at ${MOST_OUTPUT_MIB} MiB of output.`);
  else if (end === "time") output.notice(`The search was stopped after ${MOST_SECONDS} seconds.`);
  else if (partial) output.notice("Some paths could not be searched.");
}
