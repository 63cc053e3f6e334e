import type { Boundary, Place } from "./boundary.ts";
import { linesOf } from "./lines.ts";
import type { Evidence } from "./page.ts";

/** The citations that the oracle's tool results do not back, as written. */
export interface Doubts {
  /** The lines may exist, but no tool showed them. */
  unseen: string[];
  /** The working directory has no such file, or the file no such line. */
  missing: string[];
}

/** What follows a path: `:12`, `:12-20`, `:L12` or `:12,30-32`. */
const LINES = /(?<=[^\s:]):(L?\d+(?:[-–]L?\d+)?(?:,\d+(?:[-–]\d+)?)*)(?!\w|\.\d)/g;
/** Prose does not mark where a path begins, so each of these readings of the text before the colon is tried. */
const READINGS = [/(?<=`)[^`]+$/, /(?![([])[^\s`"'*<>|]+$/, /[\p{L}\p{M}\p{N}_.@~+/\\-]+$/u, /[\w./-]+$/];
/** For a name that matches no file: it has a folder or an extension, and is neither a host nor a version. */
const FILE_LIKE = /^(?!\/\/|[^/]*\.(?:com|org|net|io|dev|local|internal)$)(?:.*\/.*\p{L}.*|.*\.\p{L}[\p{L}\d]*)$/u;
const LONGEST_PATH = 260;
const LARGEST_COUNTED_BYTES = 8 * 2 ** 20;

export async function checkCitations(
  report: string,
  evidence: Evidence,
  boundary: Boundary,
  signal: AbortSignal,
): Promise<Doubts> {
  const unseen = new Set<string>();
  const missing = new Set<string>();
  const lengths = new Map<string, number>();
  for (const { 1: lines = "", index } of report.matchAll(LINES)) {
    const before = report.slice(Math.max(0, index - LONGEST_PATH), index).replace(/^.*\n/s, "");
    const cited = await citedFiles(before, evidence, boundary);
    if (!cited) continue;
    const ranges = lines.split(",").map((range) => (range.match(/\d+/g) ?? []).map(Number));
    if (cited.files.some(({ name }) => ranges.every((range) => covers(evidence.get(name), range)))) continue;
    for (const file of cited.files) if (!lengths.has(file.name)) lengths.set(file.name, await lengthOf(file, signal));
    const exists = cited.files.some(({ name }) =>
      ranges.flat().every((line) => line >= 1 && line <= (lengths.get(name) ?? 0)),
    );
    (exists ? unseen : missing).add(`${cited.written}:${lines}`);
  }
  return { unseen: [...unseen], missing: [...missing] };
}

/** The files that the text before a colon may name: none if they do not exist, and nothing if it is no path at all. */
async function citedFiles(
  before: string,
  evidence: Evidence,
  boundary: Boundary,
): Promise<{ written: string; files: Place[] } | undefined> {
  if (/\b(?!file)[a-z]+:\/\/\S*$/.test(before)) return undefined;
  const seen = [...evidence.keys()];
  const spaced = seen.filter((name) => name.includes(" ") && before.endsWith(name));
  const [quoted, ...words] = READINGS.map((reading) => reading.exec(before)?.[0]);
  for (const written of new Set([quoted, ...spaced, ...words])) {
    if (!written) continue;
    // A report often shortens a path that it has given in full.
    const longer = seen.filter((name) => name.endsWith(`/${written}`));
    const places = await Promise.all([boundary.locate(written), ...longer.map((name) => boundary.exact(name))]);
    const files = places.filter((place): place is Place => place?.stats.isFile() ?? false);
    if (files.length > 0) return { written, files };
    // A shorter reading would drop a folder, and so could pass an invented path as a real one.
    if (written !== quoted && /^[\w.-]+\//.test(written))
      return FILE_LIKE.test(written) ? { written, files } : undefined;
  }
  const written = words[1];
  return written && FILE_LIKE.test(written) ? { written, files: [] } : undefined;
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
