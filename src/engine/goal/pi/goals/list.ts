import { printResult, say, showText } from "../../../../host/screen/output.ts";
import type { GoalsVerb } from "../../input/goals-verbs.ts";
import { describeListing, GoalList } from "../../listing/goal-list.ts";
import { takeNews } from "../../listing/news.ts";
import { outcomeOf } from "../../report/outcome.ts";
import { recordedStatus, shortState } from "../../report/recorded-status.ts";
import type { Connection } from "../connection.ts";
import { open } from "../open-view.ts";

/** What the user chose to do with a goal of the list. */
export interface ListChoice {
  verb: GoalsVerb;
  id: string;
}

const FIRST_SCAN = 50;
const SCAN = 200;
const POLL_MS = 1000;

/** Shows the list, and resolves with the user's choice, if any. Outside the TUI it prints text. */
export async function showList(connection: Connection, selected?: string): Promise<ListChoice | undefined> {
  const { ctx, scope, clock } = connection.suite.session;
  const { host } = connection.runtime;
  const list = new GoalList(host);
  if (ctx.mode !== "tui") {
    list.scan(Infinity, clock.now());
    takeNews(host);
    await showText(ctx, describeListing(list.listing.get()));
    return undefined;
  }
  let cancel = (): void => {};
  const scan = (most: number): void => {
    list.scan(most, clock.now());
    // The pause lets a frame be drawn, and a key be heard.
    cancel = scope.after(list.listing.get().partial ? 50 : POLL_MS, () => scan(SCAN));
  };
  scan(FIRST_SCAN);
  try {
    return await open<"GoalsPanel", ListChoice>(connection, "GoalsPanel", (onClose) => ({
      store: list.listing,
      selected,
      onClose,
    }));
  } finally {
    cancel();
    takeNews(host);
  }
}

export async function printJson({ suite, runtime }: Connection): Promise<void> {
  const { ctx } = suite.session;
  const { store } = runtime.host;
  const outcomes = store.ids().flatMap((goalId) => {
    const status = recordedStatus(store.folder(goalId));
    if (status && "problem" in status) say(ctx, status.problem, "warning");
    if (!status || "problem" in status) return [];
    const { id, cwd, goal, changes = { unknown: "the goal has not come to an orderly stop" } } = status;
    return [{ id, cwd, branch: goal.worktree?.branch, ...outcomeOf(status, changes), state: shortState(status) }];
  });
  // Control characters that JSON leaves as they are would be dropped on the way to the terminal.
  const json = JSON.stringify(outcomes).replace(
    /[\p{Cc}\p{Bidi_Control}]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  await (ctx.hasUI ? showText(ctx, json) : printResult(json));
}
