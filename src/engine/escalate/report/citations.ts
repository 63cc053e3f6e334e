import type { Boundary, Place } from "../../shared/read-only/boundary.ts";
import { linesOf } from "../../shared/read-only/lines.ts";
import type { Evidence } from "../../shared/read-only/tool-output.ts";

/** How a report's distinct citations compare with what the oracle was shown. */
export interface CitationCheck {
  held: number;
  /** The lines may exist, but no tool showed them. */
  unseen: string[];
  /** The working directory has no such file, or the file no such line. */
  missing: string[];
}

/** What follows a path: `:12`, `:12-20`, `:L12` or `:12,30-32`. */
const LINES = /(?<=[^\s:]):(L?\d+(?:[-–]L?\d+)?(?:,\d+(?:[-–]\d+)?)*)(?!\w|\.\d)/g;
/** Brackets belong to a path only in pairs, as in `app/[id]/page.tsx`. */
const PATH = /(?:[\p{L}\p{M}\p{N}_.@~+$/\\-]|\[{1,2}[\w.-]+\]{1,2}|\([\w.-]+\))+$/u;
/** For a name that matches no file: it has an extension, and is neither a host nor a version. */
const FILE_LIKE = /^(?![^/]*\.(?:com|org|net|io|dev|local|internal)$).*\.\p{L}[\p{L}\d]*$/u;
const RANGE = String.raw`L?\d+(?:[-–]L?\d+)?`;
/** The other ways to cite, each with its rewriting as `path:line`. */
const OTHER_FORMS: [RegExp, string][] = [
  // [line 10](a.ts), and [a.ts, lines 10-12](a.ts)
  [new RegExp(String.raw`\[[^[\]\n]{0,200}?\b(?:lines? |L)(${RANGE})\]\(([^\s()#:]{1,260})\)`, "gi"), " $2:$1 "],
  // a.ts#L10
  [/#(?=L\d)/g, ":"],
  // a.ts (line 10), `a.ts`, lines 10-12, and [a.ts](a.ts) at line 10
  [
    new RegExp(String.raw`(?<=\.\p{L}\w{0,9})[\x60*)]{0,3}[,:]? \(?(?:at |on )?(?:lines? |(?=L\d))(${RANGE})`, "giu"),
    ":$1",
  ],
  // line 10 of a.ts
  [new RegExp(String.raw`\blines? (${RANGE}) (?:of|in) [\x60*]{0,3}([\w./-]{1,260}\.[a-z]\w*)`, "gi"), "$2:$1"],
];
const LONGEST_PATH = 260;
const LARGEST_COUNTED_BYTES = 8 * 2 ** 20;

export async function checkCitations(
  written: string,
  evidence: Evidence,
  boundary: Boundary,
  signal: AbortSignal,
): Promise<CitationCheck> {
  const report = OTHER_FORMS.reduce((text, [form, plain]) => text.replace(form, plain), written);
  const held = new Set<string>();
  const unseen = new Set<string>();
  const missing = new Set<string>();
  const lengths = new Map<string, number>();
  let previousEnd = 0;
  for (const { 0: whole, 1: lines = "", index } of report.matchAll(LINES)) {
    const before = report.slice(Math.max(previousEnd, index - LONGEST_PATH), index).replace(/[`*]+$/, "");
    // The port of a URL is no line, and neither is what follows it.
    if (/\b(?:http|ws)s?:\/\/\S*$/.test(before)) continue;
    previousEnd = index + whole.length;
    const cited = await citedFiles(before, evidence, boundary);
    if (!cited) continue;
    const ranges = lines.split(",").map((range) => (range.match(/\d+/g) ?? []).map(Number));
    // A diff also shows files that no longer exist.
    const names = [cited.written, ...cited.files.map(({ name }) => name)];
    const shown = names.find((name) => ranges.every((range) => covers(evidence.get(name), range)));
    if (shown) {
      held.add(`${shown}:${ranges.join(";")}`);
      continue;
    }
    for (const file of cited.files) if (!lengths.has(file.name)) lengths.set(file.name, await lengthOf(file, signal));
    const exists = cited.files.some(({ name }) =>
      ranges.flat().every((line) => line >= 1 && line <= (lengths.get(name) ?? 0)),
    );
    (exists ? unseen : missing).add(`${cited.written}:${lines.replaceAll("L", "")}`);
  }
  return { held: held.size, unseen: [...unseen], missing: [...missing] };
}

/** The files that the text before a colon may name: none if they do not exist, and nothing if it is no path at all. */
async function citedFiles(
  before: string,
  evidence: Evidence,
  boundary: Boundary,
): Promise<{ written: string; files: Place[] } | undefined> {
  const seen = [...evidence.keys()];
  const word = PATH.exec(before)?.[0];
  // Chinese and Japanese prose runs into a path without a space.
  const bare = word?.replace(/^\P{ASCII}+(?=\w)/u, "");
  const quoted = /`([^`\n]+)$/.exec(before)?.[1];
  const known = seen.filter((name) => before.endsWith(name) && !/[\w./-]$/.test(before.slice(0, -name.length)));
  for (const written of new Set([quoted, ...known.sort((a, b) => b.length - a.length), word, bare])) {
    if (!written) continue;
    // A report often shortens a path that it has given in full.
    const longer = seen.filter((name) => name.endsWith(`/${written}`));
    const places = await Promise.all([boundary.locate(written), ...longer.map((name) => boundary.exact(name))]);
    const files = places.filter((place): place is Place => place?.stats.isFile() ?? false);
    if (files.length > 0 || evidence.has(written)) return { written, files };
  }
  return bare && FILE_LIKE.test(bare) ? { written: bare, files: [] } : undefined;
}

function covers(seen: ReadonlySet<number> | undefined, [first = 0, last = first]: number[]): boolean {
  for (let line = Math.min(first, last); line <= Math.max(first, last); line++) if (!seen?.has(line)) return false;
  return true;
}

/** A file that is too large or cannot be read is given the benefit of the doubt. */
async function lengthOf({ path, stats }: Place, signal: AbortSignal): Promise<number> {
  if (stats.size > LARGEST_COUNTED_BYTES) return Infinity;
  let length = 0;
  try {
    for await (const { line } of linesOf(path, 1, 1, signal)) length = line;
    return length;
  } catch {
    return Infinity;
  }
}
