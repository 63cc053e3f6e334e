// Which of the files that the oracle has seen have changed since.
import { hashFile, inBatches } from "../../shared/git/files.ts";
import type { Boundary } from "../../shared/read-only/boundary.ts";
import type { Transcript } from "./transcript.ts";

/** A digest of each file as it was seen, by its name in the boundary. */
export type FileVersions = Record<string, string>;

const LARGEST_HASHED_BYTES = 2 ** 20;

/** Records the version of each file that has just become evidence. */
export async function noteVersions({ evidence, versions }: Transcript, boundary: Boundary): Promise<void> {
  const fresh = [...evidence.keys()].filter((name) => !versions.has(name));
  await inBatches(fresh, async (name) => versions.set(name, await versionOf(name, boundary)));
}

export async function changedSince(versions: FileVersions, boundary: Boundary): Promise<string[]> {
  const changed = await inBatches(Object.entries(versions), async ([name, version]) =>
    version === (await versionOf(name, boundary)) ? [] : [name],
  );
  return changed.flat().sort();
}

async function versionOf(name: string, boundary: Boundary): Promise<string> {
  const place = await boundary.exact(name);
  if (!place) return "missing";
  const { size, mtimeMs } = place.stats;
  return (size <= LARGEST_HASHED_BYTES && (await hashFile(place.path))) || `${size} ${mtimeMs}`;
}
