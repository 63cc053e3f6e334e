import { Box } from "ink";
import type { ReactNode } from "react";
import type { GoalStatus } from "../../engine/goal/status.ts";
import type { Store } from "../../engine/store.ts";
import { clip } from "../../text/plain.ts";
import { useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { Hints } from "../kit/panel.tsx";
import { Dot, Line, Span } from "../kit/text.tsx";
import { ContextBar, type Figure, MOODS, percent, useReading } from "./parts.tsx";

const WIDE_COLUMNS = 64;
const MIN_BAR = 4;
const MAX_BAR = 20;

export function GoalWidget({ store }: { store: Store<GoalStatus | undefined> }): ReactNode {
  const status = useStore(store);
  return status ? <Rows status={status} /> : null;
}

function Rows({ status }: { status: GoalStatus }): ReactNode {
  const { columns, keyName } = useHost();
  const { state, figure } = useReading(status);
  const { goal, context, reason, actions } = status;
  const { mark, tone } = MOODS[status.mood];
  const wide = columns >= WIDE_COLUMNS;
  const share = context ? ` ${percent(context.tokens, context.window)}` : "";
  const { gap, facts } = fitFacts(figure, columns - share.length - MIN_BAR, goal.sessionIndex);
  const factColumns = facts.reduce((sum, { text }) => sum + gap.length + text.length, 0);
  const cells = Math.max(MIN_BAR, Math.min(MAX_BAR, columns - share.length - factColumns));
  const escapes = actions.includes("pause") && status.state !== "held";
  const hint = escapes ? ([keyName("app.interrupt") || "esc", "pause"] as const) : undefined;
  const resume = actions.includes("resume") ? (["/goal", "resume"] as const) : undefined;
  const shown = wide ? (hint ?? resume) : undefined;

  return (
    <Box flexDirection="column">
      <Line aside={shown && <Hints hints={[shown]} />}>
        <Span tone={tone} bold>
          {mark} {(wide || !reason) && "Goal "}
          {state}
        </Span>
        <Dot />
        <Span tone={reason ? "text" : "muted"}>{reason || clip(goal.objective, columns * 4)}</Span>
      </Line>
      <Line>
        {context && <ContextBar context={context} cells={cells} />}
        <Span tone="muted">{share}</Span>
        {facts.flatMap(({ text, tone: factTone }, index) => [
          <Span key={`${index} gap`} tone="dim">
            {(context !== undefined || index > 0) && gap}
          </Span>,
          <Span key={index} tone={factTone}>
            {text}
          </Span>,
        ])}
      </Line>
    </Box>
  );
}

type Fact = { text: string; tone: Figure["tone"] };

/** The fullest wording of the budgets that fits in `columns`. */
function fitFacts(
  figure: ReturnType<typeof useReading>["figure"],
  columns: number,
  sessionIndex: number,
): { gap: string; facts: Fact[] } {
  const [turns, time, cost, tokens] = [figure("turns"), figure("ms"), figure("cost"), figure("tokens")];
  const against = ({ used, limit, tone }: Figure, unit = ""): Fact => ({
    text: `${used}${limit && `/${limit}`}${unit}`,
    tone,
  });
  const alone = (of: Figure, unit = ""): Fact => against({ ...of, limit: "" }, unit);
  const budgets = [against(turns, " turns"), against(time), against(cost)];
  const session: Fact[] = sessionIndex > 1 ? [{ text: `session ${sessionIndex}`, tone: "muted" }] : [];
  const briefest = { gap: " ", facts: [alone(turns, "t"), alone(time), alone(cost)] };
  const wordings = [
    { gap: " · ", facts: [...budgets, against(tokens, " tokens"), ...session] },
    { gap: " · ", facts: tokens.limit ? [...budgets, against(tokens, " tok")] : budgets },
    { gap: " ", facts: [against(turns, "t"), against(time), against(cost)] },
    { gap: " ", facts: [alone(turns, "t"), alone(time), against(cost)] },
  ];
  const fits = ({ gap, facts }: typeof briefest): boolean =>
    facts.reduce((sum, { text }) => sum + gap.length + text.length, 0) <= columns;
  return wordings.find(fits) ?? briefest;
}
