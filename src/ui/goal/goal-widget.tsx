import { Box } from "ink";
import type { ReactNode } from "react";
import type { GoalStatus } from "../../engine/goal/report/status.ts";
import type { Store } from "../../base/store.ts";
import { clip } from "../../base/text/plain.ts";
import { useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { type Hint, Hints } from "../kit/panel.tsx";
import { Dot, Line, Span } from "../kit/text.tsx";
import { contextShare, type Figure, PlanBar, planLine, useReading } from "./parts.tsx";

const WIDE_COLUMNS = 64;
/** The room that the current step keeps before any budget is shown beside it. */
const PLAN_COLUMNS = 32;
/** With less room, only the count of steps is shown. */
const LEAST_STEP_COLUMNS = 16;
/** The room that a long step leaves, for the time and the cost. */
const FIGURE_COLUMNS = 22;
/** The default cap on turns, which is of no interest until it is near. */
const DISTANT_TURNS = 1000;

export function GoalWidget({ store }: { store: Store<GoalStatus | undefined> }): ReactNode {
  const status = useStore(store);
  return status ? <Rows status={status} /> : null;
}

function Rows({ status }: { status: GoalStatus }): ReactNode {
  const { columns, covered, keyName, measure, oneLine, truncate } = useHost();
  const { state, mark, tone, figure } = useReading(status);
  const { goal } = status;
  // The hint names the flag of a spent budget.
  const reason = status.reason.replace(/ \(--max-[\w, -]+\)$/, "");
  const wide = columns >= WIDE_COLUMNS;
  const hint = covered ? undefined : hintFor(status, keyName("app.interrupt") || "esc");
  const hintColumns = hint ? hint.join(" ").length + 1 : 0;
  const hintRow = wide && hintColumns <= columns / 3 + 1 ? 1 : 2;
  const hintIn = (row: number): ReactNode => hint && row === hintRow && <Hints hints={[hint]} />;

  const plan = status.progress.total > 0 ? oneLine(clip(planLine(status), columns * 4)) : "";
  // The later lines of an objective with a plan are its steps.
  const subject = plan ? (goal.objective.split("\n", 1)[0] ?? "") : goal.objective;
  const cells = plan ? (wide ? 10 : 4) : 0;
  const room = columns - (plan ? cells + 1 : 0) - (hintRow === 2 ? hintColumns : 0);
  const facts = fitFacts(
    status,
    figure,
    plan ? room - Math.min(measure(plan), Math.max(PLAN_COLUMNS, room - FIGURE_COLUMNS)) : room + 3,
  );

  return (
    <Box flexDirection="column">
      <Line aside={hintIn(1)}>
        <Span tone={tone} bold>
          {mark} {(wide || !reason) && "Goal "}
          {state}
        </Span>
        <Dot />
        <Span tone={reason ? "text" : "muted"}>{reason || clip(subject, columns * 4)}</Span>
      </Line>
      <Line aside={hintIn(2)}>
        {plan && <PlanBar status={status} cells={cells} />}
        <Span>{room < LEAST_STEP_COLUMNS ? plan.split(" ", 1)[0] : truncate(plan, room - widthOf(facts))}</Span>
        {facts.flatMap(({ text, tone: factTone }, index) => [
          (plan || index > 0) && <Dot key={`${index} gap`} />,
          <Span key={index} tone={factTone}>
            {text}
          </Span>,
        ])}
      </Line>
    </Box>
  );
}

function hintFor({ goal, actions, state, resumeArguments }: GoalStatus, escape: string): Hint | undefined {
  if (state === "held") return undefined;
  if (goal.phase.kind === "complete") return ["/goal", "log"];
  if (goal.phase.kind === "moved") return goal.phase.to ? ["/goal", "opens it"] : undefined;
  if (actions.includes("accept")) return ["/goal", "to accept"];
  if (actions.includes("pause")) return [escape, "pause"];
  return actions.includes("resume") ? ["/goal", resumeArguments] : undefined;
}

type Fact = { text: string; tone: Figure["tone"] };

/** With the separator before each. */
function widthOf(facts: readonly Fact[]): number {
  return facts.reduce((sum, { text }) => sum + 3 + text.length, 0);
}

/** As many of the figures as fit in `columns`. The least useful go first, and a budget that is nearly spent goes last. */
function fitFacts(
  { goal, context, totals }: GoalStatus,
  figure: ReturnType<typeof useReading>["figure"],
  columns: number,
): Fact[] {
  const against = ({ used, limit, tone }: Figure, unit = ""): Fact => ({
    text: `${used}${limit && `/${limit}`}${unit}`,
    tone,
  });
  const distant = goal.options.limits.turns >= DISTANT_TURNS && figure("turns").tone !== "warning";
  const responses = { ...figure("turns"), ...(distant && { limit: "" }) };
  const turns = against(responses, totals.turns === 1 && !responses.limit ? " turn" : " turns");
  const time = against(figure("ms"));
  const [cost, tokens] = [against(figure("cost")), against(figure("tokens"), " tokens")];
  const session: Fact[] = goal.sessionIndex > 1 ? [{ text: `session ${goal.sessionIndex}`, tone: "muted" }] : [];
  const share: Fact[] = context ? [{ text: `context ${contextShare(context)}`, tone: "muted" }] : [];
  const spare = figure("tokens").limit ? [...share, ...session, tokens] : [tokens, ...share, ...session];
  const expendable = [...spare, turns, time, cost].sort(
    (a, b) => Number(a.tone === "warning") - Number(b.tone === "warning"),
  );
  const facts = new Set([turns, time, cost, tokens, ...session, ...share]);
  if (totals.tokens === 0 && !figure("tokens").limit) facts.delete(tokens);
  for (const fact of expendable) if (widthOf([...facts]) > columns) facts.delete(fact);
  return [...facts];
}
