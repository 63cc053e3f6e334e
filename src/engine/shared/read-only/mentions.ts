import { type Boundary, realPathOf } from "./boundary.ts";

const MOST_MENTIONS = 50;
/** A pasted log can hold any number of words that look like paths. */
const MOST_LOOKUPS = 2000;
/** Quoted text with a letter in it, or a word. */
const QUOTED_OR_WORD = /(["`])(?=[^"`\p{L}]{0,50}\p{L})([^\n]{1,1000}?)\1|[^\s"`]{1,1000}/gu;
/** A leading `@`, a slash or an extension. Any other word is prose, even if a folder has that name. */
const PATH_LIKE = /^@.|[^/\\][/\\]|[/\\][^/\\]|\.[\p{L}\d]/u;
const BEFORE_PATH = /^(?:.*?(?<![\w@/])(?=@)|[([<'*]+)/;
/** A line number, and punctuation. */
const AFTER_PATH = /(?::\d+(?:[-:]\d+)?|#L\d+)?[\p{P}>]*$/u;

export interface Mentions {
  /** Their names in the boundary. */
  inside: string[];
  /** Those that exist, but beyond the oracle's reach, as written. */
  outside: string[];
}

/** The files and folders that a request names, with or without `@` and quotes. */
export async function mentionedPaths(request: string, boundary: Boundary): Promise<Mentions> {
  const [inside, outside] = [new Set<string>(), new Set<string>()];
  let lookups = 0;
  const addFirstFound = async (readings: string[]): Promise<boolean> => {
    for (const written of new Set(readings)) {
      if (++lookups > MOST_LOOKUPS || inside.size + outside.size >= MOST_MENTIONS) return false;
      const path = await realPathOf(boundary.root, written);
      if (!path) continue;
      const place = await boundary.exact(path);
      if (place) inside.add(place.stats.isDirectory() ? `${place.name}/` : place.name);
      else outside.add(written);
      return true;
    }
    return false;
  };
  const scan = async (text: string): Promise<void> => {
    for (const [word, , quoted] of text.matchAll(QUOTED_OR_WORD)) {
      if (!quoted) await addFirstFound(pathsIn(word));
      else if (!(await addFirstFound([quoted]))) await scan(quoted);
    }
  };
  await scan(request);
  return { inside: [...inside], outside: [...outside] };
}

/** The paths that a word may be, with and without the punctuation around it. */
function pathsIn(word: string): string[] {
  return [word, word.replace(BEFORE_PATH, "")]
    .flatMap((start) => [start, start.replace(AFTER_PATH, "")])
    .filter((reading) => PATH_LIKE.test(reading));
}
