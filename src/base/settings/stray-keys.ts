import { findNamed, foldName } from "../text/names.ts";
import { oneLine } from "../text/plain.ts";
import { isOneTypoFrom } from "../text/typo.ts";
import type { Finding } from "../systems.ts";
import { hasBlock } from "./schema.ts";

/** One wrong letter in a shorter name gives another word, more often than a slip. */
const SHORTEST_GUESS = 4;

/**
 * Names the top-level keys that were probably meant for the suite, and that nothing reads. Pi and other extensions
 * share the file, so any other key is none of our business.
 */
export function strayKeyFindings(file: object, blocks: readonly string[], systems: readonly string[]): Finding[] {
  const absent = blocks.filter((name) => name.length >= SHORTEST_GUESS && !hasBlock(file, name));
  return Object.keys(file).flatMap((key) => {
    const [head = ""] = key.split(".");
    if (findNamed(blocks, head) !== undefined) return [];
    const problem = `The setting ${oneLine(JSON.stringify(key))} is not one that pi-sidekicks reads.`;
    const word = foldName(head).replace(/^pi[-_]|[-_ ]/g, "");
    const meant = absent.find((name) => word === foldName(name) || isOneTypoFrom(word, foldName(name)));
    if (meant) return [{ problem, fix: `If you meant "${meant}", spell it so, then /reload.` }];
    const system = findNamed(systems, head);
    return system ? [{ problem, fix: `To switch it off, write "sidekicks": { "${system}": false }.` }] : [];
  });
}
