import type { AutocompleteProvider } from "@earendil-works/pi-tui";
import { ownsEditor, type ThreadState, threadOf } from "./thread.ts";
import { classify, threadCommand } from "./thread-commands.ts";

/** Hides /qq and /qqro inside a thread, and keeps Enter from completing /ro to /roles, or /mrege to a skill. */
export function threadAutocomplete(inner: AutocompleteProvider, state: () => ThreadState): AutocompleteProvider {
  const isThreadCommand = (lines: string[]): boolean => Boolean(threadOf(state()) && threadCommand(lines.join("\n")));
  /** A near miss may be the start of a command, as /res is of /resume. A loose match would absorb the thread. */
  const mayOffer = (line: string, name: string): boolean =>
    !threadOf(state()) || classify(line, []).kind !== "near-miss" || /\s/.test(line) || `/${name}`.startsWith(line);
  return {
    triggerCharacters: inner.triggerCharacters,
    shouldTriggerFileCompletion: inner.shouldTriggerFileCompletion?.bind(inner),
    async getSuggestions(lines, ...rest) {
      if (isThreadCommand(lines)) return null;
      const found = await inner.getSuggestions(lines, ...rest);
      if (!found || !/^\/\S*$/.test(found.prefix)) return found;
      const hidden = ownsEditor(state()) ? ["qq", "qqro"] : [];
      const items = found.items.filter(({ value }) => !hidden.includes(value) && mayOffer(found.prefix, value));
      return items.length > 0 ? { ...found, items } : null;
    },
    // After fast typing, the list on screen can still be the one for an earlier prefix.
    applyCompletion: (lines, cursorLine, cursorCol, item, prefix) =>
      isThreadCommand(lines) || !mayOffer(lines.join("\n"), item.value)
        ? { lines, cursorLine, cursorCol }
        : inner.applyCompletion(lines, cursorLine, cursorCol, item, prefix),
  };
}
