// /goals: parses the line, and hands it to a verb.
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { clip, oneLine } from "../../base/text/plain.ts";
import { GOALS_VERBS, type GoalsVerb, isGoalsVerb } from "../../engine/goal/input/goals-verbs.ts";
import { findGoal, type FoundGoal } from "../../engine/goal/listing/find-goal.ts";
import { commitAllLeftovers, commitLeftovers } from "../../engine/goal/pi/background/commit.ts";
import { FROM_GOAL_SHELL, WORK } from "../../engine/goal/pi/background/launch.ts";
import { work } from "../../engine/goal/pi/background/work.ts";
import type { Connection } from "../../engine/goal/pi/connection.ts";
import { acceptGoal } from "../../engine/goal/pi/goals/accept.ts";
import { applyGoal } from "../../engine/goal/pi/goals/apply.ts";
import { openGoal, resumeGoal } from "../../engine/goal/pi/goals/go-to.ts";
import { printJson, showList } from "../../engine/goal/pi/goals/list.ts";
import { showLog } from "../../engine/goal/pi/goals/record.ts";
import { makeBranch } from "../../engine/goal/pi/review/branch.ts";
import { showDiff } from "../../engine/goal/pi/review/review.ts";
import { recoverWork, redoWork, undoWork } from "../../engine/goal/pi/review/undo.ts";
import { removeGoal } from "../../engine/goal/pi/goals/remove.ts";
import { sayToGoal } from "../../engine/goal/pi/goals/say.ts";
import { stopGoal } from "../../engine/goal/pi/goals/stop.ts";
import { waitForGoals } from "../../engine/goal/pi/goals/wait.ts";
import { recordedStatus } from "../../engine/goal/report/recorded-status.ts";
import { isInGoalShell } from "../../host/process/goal-mark.ts";
import { refuse } from "../../host/screen/output.ts";

/** Gets what was typed after the id. Resolves with why it did nothing, if so. */
type Verb = (connection: Connection, found: FoundGoal, rest: string) => Promise<string | void>;

const VERBS: Record<Exclude<GoalsVerb, "wait">, Verb> = {
  log: showLog,
  open: openGoal,
  resume: resumeGoal,
  say: sayToGoal,
  stop: stopGoal,
  apply: applyGoal,
  accept: acceptGoal,
  diff: showDiff,
  undo: undoWork,
  redo: redoWork,
  branch: makeBranch,
  recover: recoverWork,
  remove: removeGoal,
};

/** The list comes back after these. */
const STAYS_IN_LIST: readonly GoalsVerb[] = ["log", "diff"];
/** With these, a model could lift its own limits, or speak and decide for the user. */
const USERS_ONLY: readonly GoalsVerb[] = ["say", "accept", "resume", "apply"];
const MOST_COMPLETIONS = 20;

export async function runGoals(connection: Connection, args: string): Promise<void> {
  const [, word = "", id = "", rest = ""] = /^\s*(\S*)\s*(\S*)\s*(.*?)\s*$/s.exec(args) ?? [];
  const verb = word.toLowerCase();
  if (verb === WORK) return work(connection, id, rest);
  if (!verb || verb === "--json") await commitAllLeftovers(connection.runtime.host);
  if (!verb) return browse(connection);
  if (verb === "--json" && !id) return printJson(connection);
  const refusal = isGoalsVerb(verb)
    ? await perform(connection, verb, id, rest)
    : `/goals has no "${clip(oneLine(args.trim()), 40)}". It takes --json, or ${Object.keys(GOALS_VERBS).join(", ")}. To start a goal, use /goal.`;
  if (refusal) refuse(connection.suite.session.ctx, refusal, `/goals ${args}`);
}

async function browse(connection: Connection): Promise<void> {
  for (let choice = await showList(connection); choice; choice = await showList(connection, choice.id)) {
    const refusal = await perform(connection, choice.verb, choice.id, "");
    if (refusal) refuse(connection.suite.session.ctx, refusal);
    if (!STAYS_IN_LIST.includes(choice.verb)) return;
  }
}

async function perform(connection: Connection, verb: GoalsVerb, id: string, rest: string): Promise<string | void> {
  const [form] = GOALS_VERBS[verb];
  if (!id || (rest && !form.includes(" ")))
    return `Usage: /goals ${verb} ${form}. An id is one from /goals, or "last".`;
  if (USERS_ONLY.includes(verb) && isInGoalShell()) return FROM_GOAL_SHELL;
  if (verb === "wait") return waitForGoals(connection, id);
  const found = findGoal(connection.runtime.host, id);
  if ("problem" in found) return found.problem;
  await commitLeftovers(connection.runtime.host, found.folder);
  return VERBS[verb](connection, found, rest);
}

/** The lines that `typed` may grow into: a verb, and then an id. */
export function goalsCompletions({ runtime: { host } }: Connection, typed: string): AutocompleteItem[] {
  const [, verb, start = ""] = /^(\S+) (\S*)$/.exec(typed) ?? [];
  if (!verb)
    return Object.entries(GOALS_VERBS).map(([label, [, description]]) => ({ value: `${label} `, label, description }));
  const folders = host.store
    .ids()
    .map((id) => host.store.folder(id))
    .filter(({ shortId }) => shortId.startsWith(start));
  const ids = folders.slice(0, MOST_COMPLETIONS).flatMap((folder) => {
    const status = recordedStatus(folder);
    return status && "goal" in status
      ? [{ label: status.id, description: clip(oneLine(status.goal.objective), 80) }]
      : [];
  });
  const all = [{ label: "last", description: "This project's latest goal" }, ...ids];
  return isGoalsVerb(verb) ? all.map((item) => ({ ...item, value: `${verb} ${item.label}` })) : [];
}
