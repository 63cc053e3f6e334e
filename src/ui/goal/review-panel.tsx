import { type ReactNode, useState } from "react";
import type { Store } from "../../base/store.ts";
import type { Review, ReviewRow } from "../../engine/goal/checkpoints/review.ts";
import type { ReviewChoice, VerifyState } from "../../engine/goal/pi/review/review.ts";
import { useKeys, useStore } from "../kit/hooks.ts";
import { type Host, type Tone, useHost } from "../kit/host.ts";
import { paragraphRows } from "../kit/labelled.tsx";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Choice, rowsAround, useSelection } from "../kit/selection.tsx";
import { Line, Rows, Span } from "../kit/text.tsx";
import { DiffPanel, LineCounts } from "./diff-panel.tsx";

interface Props {
  rows: Store<readonly ReviewRow[]>;
  lines: Review["lines"];
  verified: Store<VerifyState | undefined>;
  /** The name of the row that is selected at first. */
  selected?: string;
  opensDiff: boolean;
  canRedo: boolean;
  canApply?: boolean;
  onVerify?: () => void;
  onClose: (choice?: ReviewChoice) => void;
}

const KEYS = { undo: "u", redo: "r", apply: "a", branch: "b", report: "l" } as const;

export function GoalReview(props: Props): ReactNode {
  const rows = useStore(props.rows);
  const first = Math.max(
    0,
    rows.findLastIndex(({ name }) => name === props.selected),
  );
  const [{ index, inDiff }, show] = useState({ index: first, inDiff: props.opensDiff });
  const row = rows[index];
  if (!inDiff || !row)
    return <StepList {...props} initial={index} onOpen={(at) => show({ index: at, inDiff: true })} />;
  return (
    <DiffPanel
      title={`${row.name}. ${row.title}`}
      files={row.files}
      lines={(file) => props.lines(index, file)}
      onUndo={row.undone ? undefined : () => props.onClose({ action: "undo", name: row.name })}
      onClose={() => show({ index, inDiff: false })}
    />
  );
}

function StepList(props: Props & { initial: number; onOpen: (index: number) => void }): ReactNode {
  const { canRedo, canApply, onVerify, onClose } = props;
  const host = useHost();
  const hint = useHints();
  const rows = useStore(props.rows);
  const verified = useStore(props.verified);
  const actions = (Object.keys(KEYS) as ReviewChoice["action"][]).filter(
    (action) => (action !== "redo" || canRedo) && (action !== "apply" || canApply),
  );
  const hints: Hint[] = verified?.stop
    ? [hint.cancel("stop")]
    : [
        hint.confirm("diff"),
        ...actions.map((action): Hint => [KEYS[action], action]),
        ...(onVerify ? [["v", "verify"] as const] : []),
        hint.cancel("close"),
      ];
  const body = usePanelBody(hints);
  const { index } = useSelection(rows.length, Math.floor(body.rows / 2), props.initial);
  useKeys((data) => {
    if (host.isAction(data, "tui.select.cancel")) return (verified?.stop ?? onClose)();
    if (verified?.stop) return;
    const action = actions.find((each) => host.isKey(data, KEYS[each]));
    if (action) onClose({ action, name: rows[index]?.name ?? "" });
    else if (host.isAction(data, "tui.select.confirm")) props.onOpen(index);
    else if (host.isKey(data, "v")) onVerify?.();
  });
  const notice = paragraphRows(host, verified?.text ?? "", body.columns, verified?.tone).slice(0, body.rows / 2);
  const items = rows.map((row, at) => rowLines(host, row, at, at === index, body.columns));
  return (
    <Panel title="Review" note={`${index + 1}/${rows.length}`} hints={hints}>
      {rowsAround(items, index, body.rows - notice.length).visible}
      <Rows rows={notice} />
    </Panel>
  );
}

function rowLines(host: Host, row: ReviewRow, at: number, selected: boolean, columns: number): ReactNode[] {
  const details = (texts: string[], tone: Tone): ReactNode[] =>
    texts.flatMap((text): ReactNode[] =>
      selected
        ? paragraphRows(host, text, columns - 4, tone)
        : [
            <Span key={text} tone={tone}>
              {text}
            </Span>,
          ],
    );
  const flags = row.flags.map((flag) => `! ${flag}`);
  const aside = row.undone ? <Span tone="warning">undone</Span> : row.files && <LineCounts files={row.files} />;
  return [
    <Line key={at} aside={aside}>
      <Choice selected={selected}>{`${row.name}. ${row.title.slice(0, columns * 2)}`}</Choice>
    </Line>,
    ...[...details(row.notes, "muted"), ...details(flags, "warning")].map((detail, line) => (
      <Line key={`${at} ${line}`}>
        {"    "}
        {detail}
      </Line>
    )),
  ];
}
