import type { AutocompleteProvider } from "@earendil-works/pi-tui";
import { ownsEditor, type ThreadState, threadOf } from "../../engine/qq/thread.ts";
import { threadCommand } from "../../engine/qq/typed.ts";

/** Hides /qq and /qqro inside a thread, and keeps Enter from completing /ro to /roles, or /nvm to a skill. */
export function threadAutocomplete(inner: AutocompleteProvider, state: () => ThreadState): AutocompleteProvider {
  const isThreadCommand = (lines: string[]): boolean => Boolean(threadOf(state()) && threadCommand(lines.join("\n")));
  return {
    triggerCharacters: inner.triggerCharacters,
    shouldTriggerFileCompletion: inner.shouldTriggerFileCompletion?.bind(inner),
    async getSuggestions(lines, ...rest) {
      if (isThreadCommand(lines)) return null;
      const found = await inner.getSuggestions(lines, ...rest);
      if (!found || !ownsEditor(state()) || !/^\/\S*$/.test(found.prefix)) return found;
      return { ...found, items: found.items.filter(({ value }) => value !== "qq" && value !== "qqro") };
    },
    // After fast typing, the list on screen can still be the one for an earlier prefix.
    applyCompletion: (lines, cursorLine, cursorCol, ...rest) =>
      isThreadCommand(lines)
        ? { lines, cursorLine, cursorCol }
        : inner.applyCompletion(lines, cursorLine, cursorCol, ...rest),
  };
}
