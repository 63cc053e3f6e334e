import { Box } from "ink";
import type { ReactNode } from "react";
import { type Host, type Size, useHost } from "./host.ts";
import { Line, Span } from "./text.tsx";

/** A key and what it does. */
export type Hint = readonly [key: string, label: string];

const HINT_GAP = 2;

/**
 * The frame of every interactive view: a titled rule, the body, key hints and a closing rule. It has no side
 * borders, since terminals disagree on the width of some scripts.
 */
export function Panel(props: { title: string; note?: string; hints: readonly Hint[]; children: ReactNode }): ReactNode {
  const host = useHost();
  return (
    <Box flexDirection="column">
      <Rule title={props.title} note={props.note} />
      <Box flexDirection="column" paddingX={host.columns > 2 ? 1 : 0}>
        {props.children}
        {hintRows(host, props.hints).map((row, index) => (
          <Line key={index}>
            <Hints hints={row} />
          </Line>
        ))}
      </Box>
      <Rule />
    </Box>
  );
}

/** The room inside a Panel with these hints. */
export function usePanelBody(hints: readonly Hint[]): Size {
  const host = useHost();
  return { columns: Math.max(1, host.columns - 2), rows: Math.max(2, host.rows - 2 - hintRows(host, hints).length) };
}

/** Hints in the user's own keys. */
export function useHints(): Record<"move" | "confirm" | "cancel", (label: string) => Hint> {
  const { keyName } = useHost();
  return {
    move: (label) => [`${keyName("tui.select.up")}${keyName("tui.select.down")}`, label],
    confirm: (label) => [keyName("tui.select.confirm"), label],
    cancel: (label) => [keyName("tui.select.cancel"), label],
  };
}

export function Hints({ hints }: { hints: readonly Hint[] }): ReactNode {
  return hints.flatMap(([key, label], index) => [
    <Span key={`${index} key`} tone="accent">
      {index > 0 && " ".repeat(HINT_GAP)}
      {key}
    </Span>,
    <Span key={`${index} label`} tone="muted">
      {` ${label}`}
    </Span>,
  ]);
}

export function Rule({ title, note }: { title?: string; note?: string }): ReactNode {
  const { columns, measure, oneLine, truncate } = useHost();
  const left = title ? ` ${truncate(oneLine(title), Math.max(1, columns - 4))} ` : "";
  const fits = note && measure(left) + measure(oneLine(note)) + 5 <= columns;
  const right = fits ? ` ${oneLine(note)} ` : "";
  const fill = Math.max(0, columns - 2 - measure(left) - measure(right));
  return (
    <Line>
      <Span tone="border">─</Span>
      <Span tone="accent" bold>
        {left}
      </Span>
      <Span tone="border">{"─".repeat(fill)}</Span>
      <Span tone="muted">{right}</Span>
      <Span tone="border">─</Span>
    </Line>
  );
}

function hintRows(host: Host & Size, hints: readonly Hint[]): Hint[][] {
  const { columns, measure } = host;
  const rows: Hint[][] = [];
  let used = Infinity;
  for (const hint of hints) {
    const width = measure(hint.join(" "));
    if (used + HINT_GAP + width > columns - 2) {
      rows.push([]);
      used = -HINT_GAP;
    }
    rows.at(-1)?.push(hint);
    used += HINT_GAP + width;
  }
  // What does not fit in three rows is left out, from the end, but never the way out.
  const spare = hints.findLast(([key]) => key !== host.keyName("tui.select.cancel"));
  return rows.length > 3 && spare
    ? hintRows(
        host,
        hints.filter((hint) => hint !== spare),
      )
    : rows;
}
