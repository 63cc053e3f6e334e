import { Fragment, type ReactNode } from "react";
import type { SessionRecord } from "../../engine/goal/report/sessions.ts";
import { clip } from "../../base/text/plain.ts";
import { useKeys } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { paragraphRows } from "../kit/labelled.tsx";
import { Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Choice, rowsAround, useSelection } from "../kit/selection.tsx";
import { Rows, Span } from "../kit/text.tsx";

interface Props {
  sessions: readonly SessionRecord[];
  /** Called with the file to open, or with nothing. */
  onClose: (file?: string) => void;
}

/** Enough of a session's handoff notes to know it by. The report has them whole. */
const NOTE_LENGTH = 120;

export function GoalSessions({ sessions, onClose }: Props): ReactNode {
  const host = useHost();
  const { isAction } = host;
  const hint = useHints();
  const hints = [hint.move("select"), hint.confirm("open"), hint.cancel("back")];
  const body = usePanelBody(hints);
  const { index } = useSelection(sessions.length, Math.floor(body.rows / 3), sessions.length - 1);
  useKeys((data) => {
    if (isAction(data, "tui.select.confirm")) onClose(sessions[index]?.file);
    else if (isAction(data, "tui.select.cancel")) onClose();
  });
  const items = sessions.map((session, at) => [
    <Fragment key={session.index}>
      <Choice selected={at === index}>{`Session ${session.index}`}</Choice>
      <Span tone="muted">{session.spent && `  ${session.spent}`}</Span>
    </Fragment>,
    ...paragraphRows(host, clip(host.oneLine(session.notes ?? ""), NOTE_LENGTH), body.columns - 4, "dim").map((row) => [
      "    ",
      row,
    ]),
  ]);
  const { visible, position } = rowsAround(items, index, body.rows);
  return (
    <Panel title="Goal sessions" note={position} hints={hints}>
      <Rows rows={visible} />
    </Panel>
  );
}
