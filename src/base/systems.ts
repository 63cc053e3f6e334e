import type { Spend } from "./usage.ts";

/** A system's key in the `sidekicks` block of settings.json, such as "goal". */
export type SystemName = string;

export interface Finding {
  problem: string;
  /** What the user can do by hand. */
  fix: string;
  /** Set on an offer: nothing is wrong, but more could be set up. */
  optional?: boolean;
  action?: FixAction;
}

/** A fix that /sidekicks applies on Enter, in the TUI. */
export interface FixAction {
  /** A few words for the key hint, such as "choose the oracle". */
  label: string;
  /** What it will change, in full sentences. The user confirms this first. */
  change: string;
  /** Tells the user the outcome. It may open a panel of its own. */
  apply(): Promise<unknown>;
}

/** One system's part of /sidekicks. */
export interface SystemReport {
  /** A few words, such as "paused: no progress". */
  state: string;
  spent: Spend;
  /** What `spent` covers, where that is not "this session". */
  spentIn?: string;
  findings: Finding[];
  /** The top-level keys of settings.json that the system reads, where that is not its name alone. */
  settingKeys?: readonly string[];
  /** Opens the system's own panel. Without one, Enter shows its help. */
  openView?: () => Promise<unknown>;
}

/** Something to type, such as "/oracle <request>", and what it does. */
export type HelpRow = readonly [form: string, meaning: string];

/** What `help` after a command shows. */
export interface CommandHelp {
  forms: readonly HelpRow[];
  flags?: readonly HelpRow[];
  /** The keys of the command's view. */
  keys?: readonly HelpRow[];
}

/** By command name, without the slash. Several commands may share one CommandHelp. */
export type SystemHelp = Readonly<Record<string, CommandHelp>>;
