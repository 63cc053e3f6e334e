import { type ReactNode, useMemo } from "react";
import { useKeys, useStep } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { type Hint, Panel, usePanelBody } from "../kit/panel.tsx";
import { Choice, useSelection } from "../kit/selection.tsx";
import { TextInput, useTextField } from "../kit/text-input.tsx";
import { Line, Span } from "../kit/text.tsx";

export interface SearchItem {
  id: string;
  /** What the query is matched against. */
  keywords: string;
}

interface SearchListProps<T extends SearchItem> {
  title: string;
  items: T[];
  initial: string | undefined;
  current: string | undefined;
  saved: string | undefined;
  hints: readonly Hint[];
  /** Facts about an item: beside it when there is room, and otherwise under the list. */
  detail: (item: T) => string;
  onPick: (item: T, save: boolean) => void;
  onCancel: () => void;
}

const MOST_ROWS = 10;
const WIDE_COLUMNS = 64;

export function SearchList<T extends SearchItem>(props: SearchListProps<T>): ReactNode {
  const { items, current, saved, detail } = props;
  const { filter, isAction, isKey, measure, oneLine, truncate } = useHost();
  const body = usePanelBody(props.hints);
  const wide = body.columns >= WIDE_COLUMNS;
  const height = Math.max(1, Math.min(MOST_ROWS, items.length, body.rows - (wide ? 1 : 2)));
  const query = useTextField();
  const matches = useMemo(() => filter(items, query.value, (item) => item.keywords), [filter, items, query.value]);
  const { index, select } = useSelection(
    matches.length,
    height,
    items.findIndex(({ id }) => id === props.initial),
  );
  const selected = matches[index];
  const step = useStep(height);

  useKeys((data) => {
    const save = isKey(data, "ctrl+s");
    if (save || isAction(data, "tui.select.confirm")) {
      if (selected) props.onPick(selected, save);
    } else if (isAction(data, "tui.select.cancel")) props.onCancel();
    else if (step(data) === 0) {
      query.handle(data);
      if (query.editor.value() !== query.value) select(0);
    }
  });

  const legend = [current && "✓ current", saved && "★ saved"].filter(Boolean).join("  ");
  const top = Math.max(0, Math.min(index - Math.floor(height / 2), matches.length - height));
  const row = (item: T | undefined, position: number): ReactNode => {
    if (!item) return <Line key={position}>{position === 0 && <Span tone="muted">Nothing matches</Span>}</Line>;
    const currentMark = item.id === current ? (wide ? " ✓ current" : " ✓") : "";
    const savedMark = item.id === saved ? (wide ? " ★ saved" : " ★") : "";
    const aside = wide ? detail(item) : "";
    const room = body.columns - 2 - measure(currentMark + savedMark) - (aside ? measure(aside) + 1 : 0);
    return (
      <Line key={position} aside={aside && <Span tone="muted">{aside}</Span>}>
        <Choice selected={item === selected}>{truncate(oneLine(item.id), Math.max(1, room))}</Choice>
        <Span tone="success">{currentMark}</Span>
        <Span tone="warning">{savedMark}</Span>
      </Line>
    );
  };

  return (
    <Panel title={props.title} note={`${selected ? index + 1 : 0}/${matches.length}`} hints={props.hints}>
      <TextInput field={query} columns={body.columns} placeholder={(!wide && legend) || "type to search"} />
      {Array.from({ length: height }, (_, position) => row(matches[top + position], position))}
      {wide ? null : <Line>{selected && <Span tone="muted">{detail(selected).trim().replace(/ +/g, " ")}</Span>}</Line>}
    </Panel>
  );
}
