/** A name without its letter case and the spaces around it. */
export function foldName(name: string): string {
  return name.trim().toLowerCase();
}

/** Finds by name, whatever the letter case and the spaces around it. An exact match comes first. */
export function findNamed<T>(items: readonly T[], name: string, nameOf: (item: T) => string = String): T | undefined {
  const folded = foldName(name);
  return items.find((item) => nameOf(item) === name) ?? items.find((item) => foldName(nameOf(item)) === folded);
}
