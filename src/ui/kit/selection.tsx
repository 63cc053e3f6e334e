import { type ReactNode, useState } from "react";
import { type Scrolled, useKeys, useStep } from "./hooks.ts";
import { Span } from "./text.tsx";

export interface ListSelection {
  index: number;
  select: (index: number) => void;
}

/** One of `length` items, which the selection keys move. Single steps wrap around, as in Pi's own lists. Pages do not. */
export function useSelection(length: number, pageSize: number, initial = 0): ListSelection {
  const [wanted, select] = useState(initial);
  const within = (position: number): number => Math.max(0, Math.min(length - 1, position));
  const index = within(wanted);
  const step = useStep(Math.max(2, pageSize));
  useKeys((data) => {
    const delta = step(data);
    if (delta !== 0 && length > 0)
      select(Math.abs(delta) === 1 ? (index + delta + length) % length : within(index + delta));
  });
  return { index, select };
}

/** At most `height` rows of a list, with the selected item in view. Each item is given as its rows. */
export function rowsAround<T>(items: readonly (readonly T[])[], index: number, height: number): Scrolled<T> {
  const rows = items.flat();
  const start = items.slice(0, index).flat().length;
  const above = Math.max(0, Math.ceil((height - (items[index]?.length ?? 0)) / 2));
  const top = Math.max(0, Math.min(start - above, rows.length - height));
  return {
    visible: rows.slice(top, top + height),
    position: rows.length > height ? `${index + 1}/${items.length}` : "",
  };
}

/** The name of an item in a list, behind two columns for the pointer. */
export function Choice({ selected, children }: { selected: boolean; children?: string }): ReactNode {
  return (
    <Span tone={selected ? "accent" : undefined} bold={selected}>
      {selected ? "→ " : "  "}
      {children}
    </Span>
  );
}
