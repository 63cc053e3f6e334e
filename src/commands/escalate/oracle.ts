import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { ORACLE_FLAGS, readFixLine, readOracleLine, REVIEW_FLAGS } from "../../engine/escalate/question/arguments.ts";
import { browse } from "../../engine/escalate/pi/browser.ts";
import { ALREADY_INVESTIGATING } from "../../engine/escalate/pi/investigation-runner.ts";
import type { OracleRuntime } from "../../engine/escalate/pi/runtime.ts";
import { modelOptions } from "../../base/models.ts";
import { refuse, say } from "../../host/screen/output.ts";
import type { Session } from "../../host/suite.ts";
import { flagCompletions, readFlags } from "../../base/text/flags.ts";
import { completeFrom } from "../complete.ts";

export const CANCEL_WORD = /^(cancel|stop)$/i;

export async function oracleCommand(
  session: Session,
  { ask, history, runner, reviews }: OracleRuntime,
  args: string,
): Promise<void> {
  const { ctx, scope } = session;
  const words = args.trim();
  const typed = `/oracle ${words}`;
  if (words === "") {
    if (ctx.mode === "tui" && history.reports.length > 0)
      return scope.task(() => browse(session, { history, ask, reviews }));
    return refuse(ctx, "Say what to investigate: /oracle <question>. /oracle help lists the flags.");
  }
  if (words.toLowerCase() === "set") return refuse(ctx, "Choose the oracle with /escalate set.");
  if (CANCEL_WORD.test(words)) {
    if (!runner.cancel()) say(ctx, "The oracle is not investigating.");
    return;
  }
  const fix = readFixLine(words);
  if (fix && (!fix.flags || (await reviews.isGoalFlag(fix.flags)))) {
    if (runner.isBusy) return refuse(ctx, ALREADY_INVESTIGATING, typed);
    const review = await reviews.latest(typed);
    return review && reviews.fix(review.report, fix, typed);
  }
  const line = readOracleLine(words);
  if (line.kind === "invalid") return refuse(ctx, line.problem, typed);
  if (line.rechecks) {
    const follows = await reviews.latest(typed);
    return follows && ask({ ...line, follows }, line.models, typed);
  }
  const { question, continues, diff, models } = line;
  const isBare = question === "" && diff === undefined;
  if (continues) {
    const last = history.toContinue();
    const follows = last.findLast(({ report }) => report) ?? last.at(-1);
    if (!follows) return refuse(ctx, "This session has no investigation to continue. Leave out --continue.", typed);
    if (!isBare) return ask({ ...line, follows }, models, typed);
    const unfinished = last.findLast(({ inquiry, report }) => inquiry.question && (report?.truncated ?? true));
    if (!unfinished) return refuse(ctx, "Say what to follow up on: /oracle --continue <question>", typed);
    return ask({ ...line, follows: unfinished, repeats: unfinished }, models, typed);
  }
  if (!isBare) return ask(line, models, typed);
  if (models.length === 0) return refuse(ctx, "Say what to investigate, after the flags.", typed);
  const repeats = history.all.at(-1);
  if (!repeats?.inquiry.question) return refuse(ctx, "There is no earlier question to repeat. Add one.", typed);
  return ask({ ...line, repeats }, models, typed);
}

/** Completes a flag, or the name of a model after `--model`. */
export function completeFlags({ ctx }: Session, typed: string): AutocompleteItem[] | null {
  const [, before, chosen = "", start = ""] = /^(.*--model[= ])((?:\S+,)?)([^\s,]*)$/s.exec(typed) ?? [];
  const flags = /\s/.test(typed) ? ORACLE_FLAGS : { ...ORACLE_FLAGS, ...REVIEW_FLAGS };
  if (before === undefined) return completeFrom(flagCompletions(typed, flags), typed);
  const line = readFlags(`${before}x`, ORACLE_FLAGS);
  const models = modelOptions(ctx.modelRegistry.getAvailable());
  // A name that is typed in full offers nothing, so that a single Enter sends the line.
  const isTyped = models.some(({ id }) => [id, id.slice(id.indexOf("/") + 1)].includes(start));
  if (line.kind === "invalid" || line.text || isTyped) return null;
  const matches = models
    .filter(({ id }) => id.toLowerCase().includes(start.toLowerCase()) && !chosen.split(",").includes(id))
    .map(({ id, name }) => ({ value: before + chosen + id, label: id, description: name }));
  return matches.length > 0 ? matches : null;
}
