import type { ReactNode } from "react";
import type { RoleList, RoleRow } from "../../engine/scout/roles/role-list.ts";
import { useKeys } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { paragraphRows } from "../kit/labelled.tsx";
import { Choice, rowsAround, useSelection } from "../kit/selection.tsx";
import { Line, Rows, Span } from "../kit/text.tsx";

interface Props {
  roles: RoleList;
  initial?: string;
  /** Called with the role to change, or with nothing to close. */
  onDone: (name?: string) => void;
}

const WIDE_COLUMNS = 64;
const NAME_COLUMNS = 10;

export function RolesPanel({ roles: { rows, defaultRole }, initial, onDone }: Props): ReactNode {
  const host = useHost();
  const { isAction, measure, oneLine, truncate } = host;
  const hint = useHints();
  const hints = [hint.move("move"), hint.confirm("change"), hint.cancel("close")];
  const body = usePanelBody(hints);
  const wide = body.columns >= WIDE_COLUMNS;
  const { index } = useSelection(
    rows.length,
    body.rows,
    rows.findIndex(({ name }) => name === initial),
  );
  const selected = rows[index];
  useKeys((data) => {
    if (isAction(data, "tui.select.confirm")) onDone(selected?.name);
    else if (isAction(data, "tui.select.cancel")) onDone();
  });

  const nameColumns = Math.min(
    wide ? 2 * NAME_COLUMNS : NAME_COLUMNS,
    Math.max(...rows.map(({ name }) => measure(oneLine(name)))),
  );
  const settingsOf = ({ problem, thinking, tags }: RoleRow): string =>
    [problem, ...tags, `thinking ${thinking}`].filter(Boolean).join(" · ");
  const row = (role: RoleRow): ReactNode => {
    const name = truncate(oneLine(role.name), nameColumns);
    return (
      <Line key={role.name} aside={wide && <Span tone="muted">{settingsOf(role)}</Span>}>
        <Choice selected={role === selected}>{name + " ".repeat(nameColumns - measure(name) + (wide ? 2 : 1))}</Choice>
        <Span tone={role.problem ? "warning" : undefined}>
          {role.problem && "! "}
          {role.model}
        </Span>
      </Line>
    );
  };

  const about = selected && [wide ? "" : settingsOf(selected), selected.description];
  const details = (about ?? [])
    .flatMap((text) => paragraphRows(host, text, body.columns, "muted"))
    .slice(0, Math.floor(body.rows / 2));
  const { visible, position } = rowsAround(
    rows.map((role) => [row(role)]),
    index,
    Math.max(1, body.rows - details.length - 1),
  );

  return (
    <Panel title="Model roles" note={position} hints={hints}>
      {visible}
      <Rows rows={details} />
      <Line>
        <Span tone="dim">Default role: {defaultRole}</Span>
      </Line>
    </Panel>
  );
}
