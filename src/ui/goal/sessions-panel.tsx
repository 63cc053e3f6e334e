import { Fragment, type ReactNode } from "react";
import type { SessionRecord } from "../../engine/goal/sessions.ts";
import { clip } from "../../text/plain.ts";
import { useKeys } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Choice, rowsAround, useSelection } from "../kit/selection.tsx";
import { Rows, Span } from "../kit/text.tsx";

interface Props {
  sessions: readonly SessionRecord[];
  /** Called with the file to open, or with nothing. */
  onClose: (file?: string) => void;
}

export function GoalSessions({ sessions, onClose }: Props): ReactNode {
  const { isAction } = useHost();
  const hint = useHints();
  const hints = [hint.move("select"), hint.confirm("open"), hint.cancel("back")];
  const body = usePanelBody(hints);
  const { index } = useSelection(sessions.length, body.rows, sessions.length - 1);
  useKeys((data) => {
    if (isAction(data, "tui.select.confirm")) onClose(sessions[index]?.file);
    else if (isAction(data, "tui.select.cancel")) onClose();
  });
  const items = sessions.map((session, at) => [
    <Fragment key={session.index}>
      <Choice selected={at === index}>{`Session ${session.index}`}</Choice>
      <Span tone="muted">{session.spent && `  ${session.spent}`}</Span>
      <Span tone="dim">{session.notes && `  ${clip(session.notes, 4 * body.columns)}`}</Span>
    </Fragment>,
  ]);
  const { visible, position } = rowsAround(items, index, body.rows);
  return (
    <Panel title="Goal sessions" note={position} hints={hints}>
      <Rows rows={visible} />
    </Panel>
  );
}
