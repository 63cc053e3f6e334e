// What follows a review: /oracle --fix and /oracle --recheck.
import { readFile } from "node:fs/promises";
import { parseSessionEntries, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { refuse } from "../../../host/screen/output.ts";
import type { Session } from "../../../host/suite.ts";
import type { GoalStarter } from "../../shared/goal-starter.ts";
import type { FixLine } from "../question/arguments.ts";
import { findingsOf, listItem } from "../report/findings.ts";
import { type Consultation, History } from "../report/history.ts";
import type { Report } from "../report/report.ts";

const MOST_EARLIER_SESSIONS = 100;

export interface Reviews {
  /** The latest review or recheck, if it has findings. Otherwise the user has been told why not. */
  latest(typed: string): Promise<(Required<Pick<Consultation, "report">> & Consultation) | undefined>;
  /** Starts a goal for the findings with these numbers, or for all that are not fixed. */
  fix(report: Report, line: FixLine, typed: string): Promise<void>;
  isGoalFlag(text: string): Promise<boolean>;
}

export function createReviews(session: Session, history: History, goals: GoalStarter): Reviews {
  return {
    isGoalFlag: (text) => goals.startsWithFlag(text),

    async latest(typed) {
      const review = history.lastReview ?? (await session.scope.wait(reviewBeforeHandoff(session)));
      if (review?.report && findingsOf(review.report).length > 0) return { ...review, report: review.report };
      const reason = review
        ? "The last review has no numbered findings. /oracle --continue <question> follows it up."
        : "This session has no review. Ask for one with /oracle --diff.";
      refuse(session.ctx, reason, typed);
      return undefined;
    },

    async fix(report, { numbers, flags }, typed) {
      const findings = findingsOf(report).map((finding, index) => ({ ...finding, number: index + 1 }));
      if (numbers.some((number) => !findings[number - 1])) {
        const range = findings.length === 1 ? "only finding 1" : `findings 1 to ${findings.length}`;
        return refuse(session.ctx, `The review has ${range}.`, typed);
      }
      const chosen = findings.filter(({ number, fixed }) => (numbers.length > 0 ? numbers.includes(number) : !fixed));
      if (chosen.length === 0) return refuse(session.ctx, "The last recheck found every finding fixed.", typed);
      const items = chosen.map(({ number, text }, index) => listItem(index + 1, `Finding ${number}: ${text}`));
      const others = chosen.length < findings.length ? ", and no others" : "";
      const objective = `Fix these findings of the oracle's review${others}:\n\n${items.join("\n")}`;
      return goals.start({ flags: `--audit ${flags}`, objective, typed });
    },
  };
}

/** A goal that fixes findings may hand off, and after a restart only an earlier session's file has the review. */
async function reviewBeforeHandoff({ ctx }: Session): Promise<Consultation | undefined> {
  let file = ctx.sessionManager.getHeader()?.parentSession;
  for (let looked = 0; file && looked < MOST_EARLIER_SESSIONS; looked++) {
    const [header, ...entries] = parseSessionEntries(await readFile(file, "utf8").catch(() => ""));
    const { lastReview } = new History(entries as SessionEntry[]);
    if (lastReview) return lastReview;
    file = header?.type === "session" ? header.parentSession : undefined;
  }
  return undefined;
}
