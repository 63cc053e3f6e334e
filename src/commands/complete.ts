import type { AutocompleteItem } from "@earendil-works/pi-tui";

/** Completes subcommands. A fully typed one offers nothing, so that a single Enter runs it. */
export function completeFrom(items: readonly AutocompleteItem[], typed: string): AutocompleteItem[] | null {
  if (items.some((item) => item.value.trim() === typed.trim())) return null;
  const matches = items.filter((item) => item.value.startsWith(typed));
  return matches.length > 0 ? matches : null;
}
