/** For `diff`, `diff-index` and `diff-tree`: a patch that runs no driver, in the form that `splitPatch` reads. */
export const PATCH_OPTIONS: readonly string[] = [
  "--patch",
  "--no-ext-diff",
  "--no-textconv",
  "--no-color",
  // Looking inside a submodule would run git under that submodule's configuration.
  "--ignore-submodules=dirty",
  "--submodule=short",
  "--src-prefix=a/",
  "--dst-prefix=b/",
];

/** One file's part of a patch. */
export interface FilePatch {
  /** After the change, as the patch names it. */
  path: string;
  text: string;
}

/** Changes as they go to a model. */
export interface Diff<File extends FilePatch = FilePatch> {
  files: File[];
  /** The paths of changed files that did not fit. */
  omitted: string[];
}

export function splitPatch(patch: string): FilePatch[] {
  // Only a line feed ends a line here: `^` would also match after a carriage return in a file's text.
  return patch
    .split(/(?<=\n)(?=diff --git )/)
    .filter((text) => text !== "")
    .map((text) => ({ path: pathOf(text), text }));
}

/** Keeps as many whole files as fit in `mostCharacters`, in their order. One huge file does not push out the others. */
export function cutDiff<File extends FilePatch>(files: readonly File[], mostCharacters: number): Diff<File> {
  let room = mostCharacters;
  const kept = new Set(
    files.toSorted((a, b) => a.text.length - b.text.length).filter(({ text }) => (room -= text.length) >= 0),
  );
  return {
    files: files.filter((file) => kept.has(file)),
    omitted: files.filter((file) => !kept.has(file)).map(({ path }) => path),
  };
}

function pathOf(text: string): string {
  const header = text.split("\n@@", 1).join("");
  const renamed = /\n(?:rename|copy) to ([^\n]*)/.exec(header)?.[1];
  if (renamed) return unquote(renamed);
  // The first line names the same path twice, and either may hold spaces.
  const pair = header.split("\n", 1).join("").slice("diff --git ".length);
  return unquote(pair.slice((pair.length + 1) / 2)).slice("b/".length);
}

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Git quotes a path that holds a control character, a quote or a backslash, as C would. */
function unquote(path: string): string {
  if (!path.startsWith('"')) return path;
  return path
    .slice(1, -1)
    .replace(/\\(\d{3}|.)/g, (_, code: string) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
}
