import { type ReactNode, useMemo, useState } from "react";
import type { Store } from "../../base/store.ts";
import type { GoalRow, Listing } from "../../engine/goal/listing/goal-list.ts";
import type { ListChoice } from "../../engine/goal/pi/goals/list.ts";
import { useKeys, useStep, useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Choice, rowsAround } from "../kit/selection.tsx";
import { TextInput, useTextField } from "../kit/text-input.tsx";
import { Line, Span } from "../kit/text.tsx";
import { MOODS } from "./parts.tsx";

interface Props {
  store: Store<Listing>;
  selected?: string;
  onClose: (choice?: ListChoice) => void;
}

const WIDE_COLUMNS = 64;
const MOST_ROWS = 18;

export function GoalsPanel({ store, selected: initial, onClose }: Props): ReactNode {
  const { isAction, isKey, wrap } = useHost();
  const hint = useHints();
  const hints: Hint[] = [hint.confirm("review"), ["ctrl+r", "resume"], ["ctrl+o", "open"], hint.cancel("close")];
  const body = usePanelBody(hints);
  const { rows, partial } = useStore(store);
  const query = useTextField();
  const matches = useMemo(() => matching(rows, query.value), [rows, query.value]);
  // Rows move between the groups while the list is open, so the selection is kept by its id.
  const [id, select] = useState(initial);
  const index = Math.max(
    0,
    matches.findIndex((row) => row.id === id),
  );
  const selected = matches[index];
  const empty = rows.length > 0 ? "Nothing matches" : "No goal yet. Start one with /goal.";
  const details = selected
    ? `${selected.id} · ${selected.activity ? selected.state : selected.detail} · ${selected.branch ?? selected.cwd}`
    : empty;
  const height = Math.max(1, Math.min(MOST_ROWS, body.rows - 3));
  const step = useStep(height);

  useKeys((data) => {
    const verb = isAction(data, "tui.select.confirm")
      ? "diff"
      : isKey(data, "ctrl+r")
        ? "resume"
        : isKey(data, "ctrl+o") && "open";
    if (verb) return selected && onClose({ verb, id: selected.id });
    if (isAction(data, "tui.select.cancel")) return onClose();
    if (step(data) === 0) return query.handle(data);
    select(matches[Math.max(0, Math.min(matches.length - 1, index + step(data)))]?.id);
  });

  const from = Math.max(0, index - height);
  const items = matches.slice(from, index + height).map((row, at) => [
    ...(row.heading === matches[from + at - 1]?.heading
      ? []
      : [
          <Line key={row.heading}>
            <Span bold>{row.heading}</Span>
          </Line>,
        ]),
    ...goalLines(row, row === selected, body.columns),
  ]);
  return (
    <Panel title="Goals" note={`${selected ? index + 1 : 0}/${matches.length}${partial ? "+" : ""}`} hints={hints}>
      <TextInput field={query} columns={body.columns} placeholder="type to filter" />
      {rowsAround(items, index - from, height).visible}
      {wrap(details, body.columns)
        .slice(0, 2)
        .map((line, at) => (
          <Line key={at}>
            <Span tone="muted">{line}</Span>
          </Line>
        ))}
    </Panel>
  );
}

/** Every word has to occur. A fuzzy match would find almost any objective. */
function matching(rows: readonly GoalRow[], query: string): readonly GoalRow[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return rows;
  return rows.filter(({ id, objective, detail, heading, cwd }) => {
    const text = [id, objective, detail, heading, cwd].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

function goalLines(row: GoalRow, selected: boolean, columns: number): ReactNode[] {
  const { id, state, steps, cost, age } = row;
  const { mark, tone } = row.flagged ? ({ mark: "!", tone: "warning" } as const) : MOODS[row.mood];
  const name = <Choice selected={selected}>{`${mark} ${row.objective}`}</Choice>;
  const activity = row.activity
    ? [
        <Line key={`${id} activity`}>
          <Span tone="muted">{`    ${row.activity}`}</Span>
        </Line>,
      ]
    : [];
  if (columns < WIDE_COLUMNS) {
    const figures = <Span tone="muted">{[steps, cost, age].filter(Boolean).join(" ")}</Span>;
    return [
      <Line key={id}>{name}</Line>,
      <Line key={`${id} figures`} aside={figures}>
        <Span tone={tone}>{`    ${state}`}</Span>
      </Line>,
      ...activity,
    ];
  }
  const aside = (
    <>
      <Span tone={tone}>{state}</Span>
      <Span tone="muted">{`${steps.padStart(7)}${cost.padStart(8)}${age.padStart(5)}  ${id.padEnd(6)}`}</Span>
    </>
  );
  return [
    <Line key={id} aside={aside}>
      {name}
    </Line>,
    ...activity,
  ];
}
