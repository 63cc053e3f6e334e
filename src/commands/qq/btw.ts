import { readQuestion } from "../../engine/qq/btw/arguments.ts";
import { Btw } from "../../engine/qq/btw/btw.ts";
import type { MainRequest } from "../../engine/qq/btw/context.ts";
import type { AnswerHistory } from "../../engine/qq/history.ts";
import { refuse } from "../../host/screen/output.ts";
import type { Suite } from "../../host/suite.ts";

export async function runBtw(suite: Suite, main: MainRequest, history: AnswerHistory, args: string): Promise<void> {
  const { ctx, scope } = suite.session;
  const btw = new Btw(suite, main, history);
  const typed = `/btw ${args.trim()}`;
  const question = readQuestion(args);
  if (question.kind === "invalid") return refuse(ctx, question.problem, typed);
  if (question.text) return btw.ask(question, typed);
  if (question.read) return refuse(ctx, "Add a question: /btw --read <question>");
  if (ctx.mode !== "tui") return refuse(ctx, "Add a question: /btw <question>");
  if (history.exchanges.length === 0)
    return refuse(ctx, "There is no side answer to reopen yet. Ask with /btw <question>");
  scope.task(() => btw.showPanel());
}
