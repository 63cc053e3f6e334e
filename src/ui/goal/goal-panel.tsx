import { basename } from "node:path";
import type { KeyId } from "@earendil-works/pi-tui";
import { type ReactNode, useMemo, useState } from "react";
import type { CheckResult } from "../../engine/goal/evidence.ts";
import type { Totals } from "../../engine/goal/goal.ts";
import type { GoalAction, GoalStatus } from "../../engine/goal/status.ts";
import type { Store } from "../../engine/store.ts";
import { useKeys, useScroll, useStore } from "../kit/hooks.ts";
import { type Tone, useHost } from "../kit/host.ts";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Line, Span } from "../kit/text.tsx";
import { ContextBar, MOODS, percent, useReading } from "./parts.tsx";

interface Props {
  store: Store<GoalStatus | undefined>;
  /** Called with the action that the user chose, or with nothing. */
  onClose: (action?: GoalAction) => void;
}

const KEYS: Record<GoalAction, readonly [key: KeyId, label: string]> = {
  pause: ["p", "pause"],
  resume: ["r", "resume"],
  handoff: ["h", "hand off"],
  clear: ["c", "clear"],
};
const BUDGET_LABELS: [keyof Totals, string][] = [
  ["turns", "Turns"],
  ["ms", "Time"],
  ["cost", "Cost"],
  ["tokens", "Tokens"],
];
const LABEL_COLUMNS = 10;
const WIDE_COLUMNS = 56;
const SPARKS = "▁▂▃▄▅▆▇█";

export function GoalPanel({ store, onClose }: Props): ReactNode {
  const status = useStore(store);
  return status ? <Details status={status} onClose={onClose} /> : <NoGoal onClose={onClose} />;
}

function NoGoal({ onClose }: Pick<Props, "onClose">): ReactNode {
  const { isAction, wrap } = useHost();
  const hints = [useHints().cancel("close")];
  const body = usePanelBody(hints);
  useKeys((data) => {
    if (isAction(data, "tui.select.cancel") || isAction(data, "tui.select.confirm")) onClose();
  });
  return (
    <Panel title="Goal" hints={hints}>
      {wrap("There is no goal. Start one with /goal <objective>.", body.columns)
        .slice(0, body.rows)
        .map((line, index) => (
          <Line key={index}>
            <Span tone="muted">{line}</Span>
          </Line>
        ))}
    </Panel>
  );
}

function Details({ status, onClose }: { status: GoalStatus } & Pick<Props, "onClose">): ReactNode {
  const { isAction, isKey } = useHost();
  const hint = useHints();
  const [clearing, setClearing] = useState(false);
  const keys: Hint[] = [...status.actions.map((action) => KEYS[action]), hint.cancel("close")];
  const scrollKeys = [...keys, hint.move("scroll")];
  const body = usePanelBody(scrollKeys);
  const { visible, position } = useScroll(useRows(status, body.columns), body.rows);
  useKeys((data) => {
    const action = status.actions.find((candidate) => isKey(data, KEYS[candidate][0]));
    // One stray key must not drop a night's goal.
    setClearing(action === "clear" && !clearing);
    if (clearing) return action === "clear" ? onClose(action) : undefined;
    if (action ? action !== "clear" : isAction(data, "tui.select.cancel") || isAction(data, "tui.select.confirm")) {
      onClose(action);
    }
  });
  const hints = clearing ? [["c", "again to clear"] as const, hint.cancel("keep")] : position ? scrollKeys : keys;
  return (
    <Panel title="Goal" note={position} hints={hints}>
      {visible.map((row, index) => (
        <Line key={index}>{row}</Line>
      ))}
    </Panel>
  );
}

function useRows(status: GoalStatus, columns: number): ReactNode[] {
  const { wrap } = useHost();
  const { state, figure } = useReading(status);
  const { goal, context, history } = status;
  const { verify, oracle } = goal.options;
  const { mark, tone } = MOODS[status.mood];
  const wide = columns >= WIDE_COLUMNS;
  const room = Math.max(2, columns - LABEL_COLUMNS);
  const prose = wide ? room : columns;
  // An objective can be 64 KB, and the clock redraws the panel every second.
  const objective = useMemo(() => wrap(goal.objective, prose), [wrap, goal.objective, prose]);

  const painted = (lines: readonly string[], lineTone: Tone = "text"): ReactNode[] =>
    lines.map((line, index) => (
      <Span key={index} tone={lineTone}>
        {line}
      </Span>
    ));
  const paragraph = (text: string, lineTone?: Tone): ReactNode[] => (text ? painted(wrap(text, prose), lineTone) : []);
  const labelled = (label: string, rows: ReactNode[]): ReactNode[] =>
    rows.map((row, index) => (
      <>
        <Span tone="muted">{(index === 0 ? label : "").padEnd(LABEL_COLUMNS)}</Span>
        {row}
      </>
    ));
  /** A narrow terminal has no room for prose beside its label. */
  const section = (label: string, rows: ReactNode[]): ReactNode[] =>
    wide ? labelled(label, rows) : [...painted([label], "muted"), ...rows];
  const check = (subject: string, result: CheckResult | undefined): ReactNode[] => [
    ...paragraph(subject),
    ...(result
      ? paragraph(`${result.passed ? "✓ passed" : "✗ failed"}: ${result.summary}`, result.passed ? "success" : "error")
      : paragraph("not run yet", "dim")),
    ...paragraph(result?.evidence ?? "", "dim"),
  ];

  const budgets = BUDGET_LABELS.flatMap(([key, label]) => {
    const { used, limit, tone: budgetTone } = figure(key);
    return labelled(
      label,
      painted([`${used}${limit && ` of ${limit}`}`], budgetTone === "muted" ? "text" : budgetTone),
    );
  });
  const gauge = context && (
    <>
      <ContextBar context={context} cells={Math.max(2, Math.min(30, room - (wide ? 22 : 5)))} />
      <Span> {percent(context.tokens, context.window)}</Span>
      <Span tone="muted">{wide && `, handoff at ${percent(context.mark, context.window)}`}</Span>
    </>
  );
  const sparks = history.slice(-room).map((share) => SPARKS[Math.min(7, Math.floor(share * 8))]);
  const heading = (
    <>
      <Span tone={tone} bold>
        {mark} {state}
      </Span>
      <Span tone="muted">{!wide && ` · ${objective[0] ?? ""}${objective.length > 1 ? "…" : ""}`}</Span>
    </>
  );
  return [
    heading,
    ...(status.reason ? painted(wrap(status.reason, columns)) : []),
    ...labelled("Context", gauge ? [gauge] : []),
    ...budgets,
    ...labelled("History", sparks.length > 0 ? painted([sparks.join("")], "accent") : []),
    ...section("Objective", painted(objective)),
    ...(verify ? section("Verify", check(verify, goal.checks.verify)) : []),
    ...(oracle ? section("Audit", check(oracle.model, goal.checks.audit)) : []),
    ...section("Sessions", painted(lineage(status), "dim")),
  ];
}

function lineage({ goal, sessionFile }: GoalStatus): string[] {
  const next = goal.phase.kind === "moved" && goal.phase.to ? [goal.phase.to] : [];
  const first = goal.sessionIndex - goal.earlier.length;
  return [...goal.earlier.map(({ file }) => file ?? "not saved"), sessionFile ?? "not saved", ...next].map(
    (file, index) => `${index === goal.earlier.length ? "→" : " "} ${first + index} ${basename(file, ".jsonl")}`,
  );
}
