import { type Boundary, realPathOf } from "../read-only/boundary.ts";

const MOST_MENTIONS = 50;

export interface Mentions {
  /** Their names in the boundary. */
  inside: string[];
  /** Those that exist, but beyond the oracle's reach, as written. */
  outside: string[];
}

/** The paths that a request mentions as `@path` or `@"a path"`. Other uses of `@` name nothing, and are left out. */
export async function mentionedPaths(request: string, boundary: Boundary): Promise<Mentions> {
  const [inside, outside] = [new Set<string>(), new Set<string>()];
  const mentions = [...request.matchAll(/(?<![\w@])@(?:"([^"\n]{1,1000})"|(\S{1,1000}))/g)];
  for (const [, quoted, bare = ""] of mentions.slice(0, MOST_MENTIONS)) {
    const trimmed = bare.replace(/(?::\d+(?:-\d+)?)?\p{P}*$/u, "");
    for (const written of [quoted ?? bare, trimmed].filter(Boolean)) {
      const path = await realPathOf(boundary.root, written);
      if (!path) continue;
      const place = await boundary.exact(path);
      if (place) inside.add(place.stats.isDirectory() ? `${place.name}/` : place.name);
      else outside.add(written);
      break;
    }
  }
  return { inside: [...inside], outside: [...outside] };
}
