import { type ReactNode, useState } from "react";
import type { RoleList, RoleRow } from "../../engine/scout/role-list.ts";
import { useKeys, useStep } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Line, Span } from "../kit/text.tsx";

interface Props {
  roles: RoleList;
  initial?: string;
  /** Called with the role to change, or with nothing to close. */
  onDone: (name?: string) => void;
}

const WIDE_COLUMNS = 64;
const NAME_COLUMNS = 10;

export function RolesPanel({ roles: { rows, defaultRole }, initial, onDone }: Props): ReactNode {
  const { isAction, measure, oneLine, truncate } = useHost();
  const hint = useHints();
  const hints = [hint.move("move"), hint.confirm("change"), hint.cancel("close")];
  const body = usePanelBody(hints);
  const wide = body.columns >= WIDE_COLUMNS;
  const height = Math.max(1, Math.min(rows.length, body.rows - (wide ? 2 : 3)));
  const [index, setIndex] = useState(() =>
    Math.max(
      0,
      rows.findIndex(({ name }) => name === initial),
    ),
  );
  const selected = rows[index];
  const step = useStep(height);
  useKeys((data) => {
    if (isAction(data, "tui.select.confirm")) onDone(selected?.name);
    else if (isAction(data, "tui.select.cancel")) onDone();
    else setIndex(Math.max(0, Math.min(rows.length - 1, index + step(data))));
  });

  const nameColumns = Math.min(
    wide ? 2 * NAME_COLUMNS : NAME_COLUMNS,
    Math.max(...rows.map(({ name }) => measure(oneLine(name)))),
  );
  const top = Math.max(0, Math.min(index - Math.floor(height / 2), rows.length - height));
  const settingsOf = ({ problem, thinking, tags }: RoleRow): string =>
    [problem, ...tags, `thinking ${thinking}`].filter(Boolean).join(" · ");
  const row = (role: RoleRow): ReactNode => {
    const name = truncate(oneLine(role.name), nameColumns);
    return (
      <Line key={role.name} aside={wide && <Span tone="muted">{settingsOf(role)}</Span>}>
        <Span tone={role === selected ? "accent" : undefined} bold={role === selected}>
          {role === selected ? "→ " : "  "}
          {name + " ".repeat(nameColumns - measure(name) + (wide ? 2 : 1))}
        </Span>
        <Span tone={role.problem ? "warning" : undefined}>
          {role.problem && "! "}
          {role.model}
        </Span>
      </Line>
    );
  };

  return (
    <Panel title="Model roles" note={`${index + 1}/${rows.length}`} hints={hints}>
      {rows.slice(top, top + height).map(row)}
      {wide ? null : <Line>{selected && <Span tone="muted">{settingsOf(selected)}</Span>}</Line>}
      <Line>
        <Span tone="muted">{selected?.description}</Span>
      </Line>
      <Line>
        <Span tone="dim">Default role: {defaultRole}</Span>
      </Line>
    </Panel>
  );
}
