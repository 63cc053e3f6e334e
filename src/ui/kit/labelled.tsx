import type { ReactNode } from "react";
import type { Host, Tone } from "./host.ts";
import { Span } from "./text.tsx";

/** Text is wrapped. A function draws its own rows, in the columns that it is given. */
export type Labelled = readonly [label: string, value: string | ((columns: number) => ReactNode[]), tone?: Tone];

const GAP = 2;
/** With less room than this beside the labels, a value of several rows goes under its label. */
const PROSE_COLUMNS = 32;

/** Labels in one column and their values in the next, as rows for `Line`. An empty value has no row. */
export function labelledRows(
  host: Host,
  facts: readonly Labelled[],
  columns: number,
  labelTone: Tone = "muted",
): ReactNode[] {
  const widthOf = (label: string): number => host.measure(host.oneLine(label)) + GAP;
  const indent = Math.max(GAP, ...facts.map(([label]) => widthOf(label)).filter((width) => width <= columns / 2));
  const row = (label: string, width: number, value?: ReactNode): ReactNode => (
    <>
      <Span tone={labelTone}>{label + " ".repeat(Math.max(0, width + GAP - widthOf(label)))}</Span>
      {value}
    </>
  );
  return facts.flatMap(([label, value, tone]) => {
    const draw = (room: number): ReactNode[] =>
      typeof value === "string" ? paragraphRows(host, value, room, tone) : value(Math.max(1, room));
    const beside = draw(columns - indent);
    const cramped = columns - indent < PROSE_COLUMNS && (beside.length > 1 || widthOf(label) > indent);
    if (beside.length === 0) return [];
    if (!cramped && widthOf(label) <= indent)
      return beside.map((part, index) => row(index === 0 ? label : "", indent, part));
    const under = cramped
      ? draw(columns - GAP).map((part) => row("", GAP, part))
      : beside.map((part) => row("", indent, part));
    return [...paragraphRows(host, label, columns, labelTone), ...under];
  });
}

/** Wrapped text, as rows for `Line`. Empty text has no row. */
export function paragraphRows(host: Host, text: string, columns: number, tone?: Tone): ReactNode[] {
  return (text ? host.wrap(text, columns) : []).map((line, index) => (
    <Span key={index} tone={tone}>
      {line}
    </Span>
  ));
}
