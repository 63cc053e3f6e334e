import { block, type Read, readBlock } from "./schema.ts";
import { flag } from "./values.ts";

/** Reads the `sidekicks` block, which says of each system whether it is on. */
export function readSwitches(file: unknown, systems: Iterable<string>): Read<Record<string, boolean>> {
  return readBlock(file, "sidekicks", block(Object.fromEntries([...systems].map((name) => [name, flag(true)]))));
}
