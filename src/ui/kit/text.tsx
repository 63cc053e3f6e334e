import { Box, Text } from "ink";
import { Children, type ReactNode } from "react";
import { type Tone, useHost } from "./host.ts";

type Piece = string | number | false | null | undefined;

/** Styled text inside a Line. Whatever it is given is shown as text, on one line. */
export function Span({ tone, bold, children }: { tone?: Tone; bold?: boolean; children: Piece | Piece[] }): ReactNode {
  const host = useHost();
  const text = host.oneLine((Children.toArray(children) as Piece[]).join(""));
  const painted = tone ? host.paint(tone, text) : text;
  return bold ? host.bold(painted) : painted;
}

/** One row, cut at the right edge. `aside` stays whole at the right end, and the rest gives way to it. */
export function Line({ children, aside }: { children?: ReactNode; aside?: ReactNode }): ReactNode {
  return (
    <Box height={1} flexShrink={0}>
      <Box flexGrow={1} minWidth={0}>
        <Text wrap="truncate-end">{children}</Text>
      </Box>
      {aside ? (
        <Box flexShrink={0} marginLeft={1}>
          <Text wrap="truncate-end">{aside}</Text>
        </Box>
      ) : null}
    </Box>
  );
}

/** The separator between facts on one row. */
export function Dot(): ReactNode {
  return <Span tone="dim"> · </Span>;
}

export function Rows({ rows }: { rows: readonly ReactNode[] }): ReactNode {
  return rows.map((row, index) => <Line key={index}>{row}</Line>);
}

/** Lines that the host has already made safe and fitted, from `wrap` or `markdown`. */
export function Lines({ lines }: { lines: readonly string[] }): ReactNode {
  return <Rows rows={lines} />;
}
