// The verbs of /goals. They are not /goal's, because any words after that are an objective.
import type { HelpRow } from "../../../base/systems.ts";

/** What follows each verb, and what it does. */
export const GOALS_VERBS = {
  log: ["<id>", "Show the report, even if the sessions are gone"],
  open: ["<id>", "Go to its session and folder, and take it over from the background"],
  resume: ["<id> [flags]", "Go on with it"],
  say: ["<id> <text>", "Send it a message, or answer its question"],
  stop: ["<id>", "Pause it, in whichever Pi it runs"],
  wait: ["<id|all>", "Under pi -p: wait for its stop, and exit with its code"],
  apply: ["<id>", "Merge its worktree's changes into your files"],
  accept: ["<id>", "Complete a goal that --strict has paused"],
  diff: ["<id> [step]", "Review its work, or print a patch"],
  undo: ["<id> <step|all>", "Take that work out of the files"],
  redo: ["<id>", "Take the last undo back"],
  branch: ["<id> [name]", "Make a branch with a commit for each step"],
  recover: ["<id>", "Bring back uncommitted work that it discarded"],
  remove: ["<id> [--force]", "Forget a stopped goal, and delete its worktree"],
} satisfies Record<string, HelpRow>;

export type GoalsVerb = keyof typeof GOALS_VERBS;

export function isGoalsVerb(word: string): word is GoalsVerb {
  return Object.hasOwn(GOALS_VERBS, word);
}

/** The /goals line that an objective is, but for one letter. */
export function meantGoalsLine(objective: string, isGoalId: (word: string) => boolean): string | undefined {
  const [verb = "", ...words] = objective.toLowerCase().split(/\s+/, 12);
  const namesGoal = (word: string): boolean => word === "last" || isGoalId(word);
  if (verb === "say" && isGoalId(words[0] ?? "")) return `/goals say ${words[0]} <text>`;
  if (!isGoalsVerb(verb) || words.length === 0) return undefined;
  if (!words.every((word) => /^(?:all|[a-z]|\d[\d,]*)$/.test(word) || namesGoal(word))) return undefined;
  const takesStep = GOALS_VERBS[verb][0].includes("step");
  const id =
    words.find(namesGoal) ?? (GOALS_VERBS[verb][0].startsWith("<id|all>") && words.includes("all") ? "all" : "last");
  return ["/goals", verb, id, ...(takesStep ? words.filter((word) => word !== id) : [])].join(" ");
}
