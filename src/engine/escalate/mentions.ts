import type { Boundary } from "../read-only/boundary.ts";

const MOST_MENTIONS = 50;

/** The paths that a request mentions as `@path` or `@"a path"`. Other uses of `@` name nothing, and are left out. */
export async function mentionedPaths(request: string, boundary: Boundary): Promise<string[]> {
  const names = new Set<string>();
  const mentions = [...request.matchAll(/(?<![\w@])@(?:"([^"\n]{1,1000})"|(\S{1,1000}))/g)];
  for (const [, quoted, bare = ""] of mentions.slice(0, MOST_MENTIONS)) {
    const trimmed = bare.replace(/(?::\d+(?:-\d+)?)?\p{P}*$/u, "");
    const place = (await boundary.locate(quoted ?? bare)) ?? (trimmed ? await boundary.locate(trimmed) : undefined);
    if (place) names.add(place.stats.isDirectory() ? `${place.name}/` : place.name);
  }
  return [...names];
}
