import type { KeyId } from "@earendil-works/pi-tui";
import { type ReactNode, useMemo, useState } from "react";
import type { GoalStatus, PanelChoice } from "../../engine/goal/report/status.ts";
import type { Store } from "../../base/store.ts";
import { useKeys, useScroll, useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { type Labelled, labelledRows, paragraphRows } from "../kit/labelled.tsx";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Rows, Span } from "../kit/text.tsx";
import { contextShare, PlanBar, planLine, stepRows, useReading } from "./parts.tsx";

interface Props {
  store: Store<GoalStatus | undefined>;
  /** Called with what the user chose, or with nothing. */
  onClose: (choice?: PanelChoice) => void;
}

const KEYS: Record<PanelChoice, readonly [key: KeyId, label: string]> = {
  pause: ["p", "pause"],
  accept: ["a", "accept"],
  resume: ["r", "resume"],
  log: ["l", "report"],
  review: ["v", "review"],
  steps: ["s", "steps"],
  sessions: ["o", "open session"],
  handoff: ["h", "hand off"],
  clear: ["c", "clear"],
};

const INDENT = "  ";

export function GoalPanel({ store, onClose }: Props): ReactNode {
  const status = useStore(store);
  return status ? <Details status={status} onClose={onClose} /> : <NoGoal onClose={onClose} />;
}

function NoGoal({ onClose }: Pick<Props, "onClose">): ReactNode {
  const host = useHost();
  const hints = [useHints().cancel("close")];
  const body = usePanelBody(hints);
  useKeys((data) => {
    if (host.isAction(data, "tui.select.cancel") || host.isAction(data, "tui.select.confirm")) onClose();
  });
  const text = "There is no goal. Start one with /goal <objective>. /goal help lists the flags.";
  return (
    <Panel title="Goal" hints={hints}>
      <Rows rows={paragraphRows(host, text, body.columns, "muted").slice(0, body.rows)} />
    </Panel>
  );
}

function Details({ status, onClose }: { status: GoalStatus } & Pick<Props, "onClose">): ReactNode {
  const { isAction, isKey } = useHost();
  const hint = useHints();
  const [clearing, setClearing] = useState(false);
  const choices = choicesOf(status);
  const keys: Hint[] = [
    ...choices.map((choice): Hint => (choice === "resume" ? ["r", status.resumeArguments] : KEYS[choice])),
    hint.cancel("close"),
  ];
  const scrollKeys = [...keys, hint.move("scroll")];
  const body = usePanelBody(scrollKeys);
  const { visible, position } = useScroll(useRows(status, body.columns), body.rows);
  useKeys((data) => {
    const choice = choices.find((candidate) => isKey(data, KEYS[candidate][0]));
    // One stray key must not drop a night's goal.
    setClearing(choice === "clear" && !clearing);
    if (clearing) return choice === "clear" ? onClose(choice) : undefined;
    if (choice ? choice !== "clear" : isAction(data, "tui.select.cancel") || isAction(data, "tui.select.confirm")) {
      onClose(choice);
    }
  });
  const hints = clearing ? [["c", "again to clear"] as const, hint.cancel("keep")] : position ? scrollKeys : keys;
  return (
    <Panel title="Goal" note={position} hints={hints}>
      <Rows rows={visible} />
    </Panel>
  );
}

function choicesOf({ goal, actions }: GoalStatus): PanelChoice[] {
  const unfinished = actions.includes("pause") || actions.includes("resume");
  const offered = new Set<PanelChoice>([...actions, "log"]);
  if (goal.baseline?.tree) offered.add("review");
  if (unfinished && goal.plan.length > 0) offered.add("steps");
  if (goal.earlier.some(({ file }) => file) || (goal.phase.kind === "moved" && goal.phase.to)) offered.add("sessions");
  return (Object.keys(KEYS) as PanelChoice[]).filter((choice) => offered.has(choice));
}

function useRows(status: GoalStatus, columns: number): ReactNode[] {
  const host = useHost();
  const { state, mark, tone, figure } = useReading(status);
  const { goal, context } = status;
  const { consult } = goal.options;

  // An objective can be 64 KB, and the clock redraws the panel every second.
  const objective = useMemo(
    () => paragraphRows(host, goal.objective, columns - INDENT.length),
    [host, goal.objective, columns],
  );
  const steps = useMemo(() => goal.plan.flatMap((step) => stepRows(host, step, columns)), [host, goal.plan, columns]);

  const budget = (label: string, key: Parameters<typeof figure>[0]): Labelled => {
    const { used, limit, tone: budgetTone } = figure(key);
    return [label, `${used}${limit && ` of ${limit}`}`, budgetTone === "muted" ? undefined : budgetTone];
  };
  const check = ({ name, label = name, subjects, result }: GoalStatus["checks"][number]): Labelled => {
    const verdict = result ? `${result.passed ? "✓ passed" : "✗ failed"}: ${result.summary}` : "not run yet";
    const rows = (room: number): ReactNode[] => [
      ...paragraphRows(host, subjects.join(", "), room),
      ...paragraphRows(host, verdict, room, result ? (result.passed ? "success" : "error") : "dim"),
      ...paragraphRows(host, result?.evidence ?? "", room, "dim"),
    ];
    return [label, rows];
  };
  const facts: Labelled[] = [
    ["Warnings", status.warnings.join("\n"), "warning"],
    ["Model says", (status.warnings.length > 0 && goal.claims.at(-1)?.modelsWord) || ""],
    ...status.checks.map(check),
    budget("Cost", "cost"),
    budget("Time", "ms"),
    budget("Turns", "turns"),
    budget("Tokens", "tokens"),
    ["Context", context ? `${contextShare(context)}, handoff at ${contextShare(context, context.mark)}` : ""],
    ["Session", goal.sessionIndex > 1 ? `${goal.sessionIndex}` : ""],
    ["Consults", consult ? `${goal.consulted} of ${consult.times}` : ""],
  ];
  const bar = columns >= 56;
  // The steps follow in full, so the current one is not worth a cut.
  const fits = host.measure(host.oneLine(`${mark} ${state} ${planLine(status)}`)) + (bar ? 11 : 0) <= columns;
  const heading = (
    <>
      <Span tone={tone} bold>
        {mark} {state}
      </Span>
      {goal.plan.length > 0 && (
        <>
          {" "}
          {bar && <PlanBar status={status} cells={10} />}
          <Span>{fits ? planLine(status) : `${status.progress.done}/${status.progress.total} steps`}</Span>
        </>
      )}
    </>
  );
  // A long objective would push everything else out of view.
  const short = objective.length <= 2 && goal.plan.length === 0;
  return [
    heading,
    ...paragraphRows(host, status.reason, columns),
    ...(short ? objective : steps),
    ...labelledRows(host, facts, columns),
    ...(short ? [] : [...paragraphRows(host, "Objective", columns, "muted"), ...objective.map((row) => [INDENT, row])]),
  ];
}
