import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { BTW_FLAGS } from "../../engine/qq/btw/arguments.ts";
import type { CommandHelp, SystemHelp } from "../../base/systems.ts";
import { flagCompletions, flagHelp } from "../../base/text/flags.ts";
import { completeFrom } from "../complete.ts";

const btw: CommandHelp = {
  forms: [
    ["/btw <question>", "Get an answer in a panel at once, even while Pi works"],
    ["/btw", "Reopen the last side answer"],
  ],
  flags: flagHelp(BTW_FLAGS),
  keys: [
    ["f", "Ask a follow-up"],
    ["r", "Ask again, and let the answer read files"],
    ["m", "Hand the exchange to the main agent"],
    ["c", "Copy the answer"],
    ["1 to 9", "Copy a code block"],
    ["← →", "Browse the last 20 side answers"],
  ],
};

const qq: CommandHelp = {
  forms: [
    ["/qq <question>", "Ask in the transcript when Pi is free, with no tools"],
    ["/qqro <question>", "The same, and the answer may read, list and search files"],
    ["/ro", "In a thread: switch between no tools and read-only"],
    ["/sub", "In a thread: start a sub-thread"],
    ["/merge", "In a thread: keep it as conversation"],
    ["/nvm", "In a thread: delete it"],
  ],
  keys: [
    ["f", "Open a thread on the answer"],
    ["m", "Keep the answer as conversation"],
    ["any other", "Dismiss the answer. /btw shows it again"],
  ],
};

export const HELP: SystemHelp = { btw, qq, qqro: qq };

/** Only flags are offered: Enter would turn a question that begins like "help" into that word. */
export function completeBtw(typed: string): AutocompleteItem[] | null {
  return completeFrom(flagCompletions(typed, BTW_FLAGS), typed);
}
