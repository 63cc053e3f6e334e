import type { ReactNode } from "react";
import type { Overview } from "../../engine/overview.ts";
import { count, dollars } from "../../text/format.ts";
import { useKeys, useScroll } from "../kit/hooks.ts";
import { type Tone, useHost } from "../kit/host.ts";
import { Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Line, Span } from "../kit/text.tsx";

const NAME_COLUMNS = 9;
const WIDE_COLUMNS = 56;

export function OverviewPanel({ overview, onClose }: { overview: Overview; onClose: () => void }): ReactNode {
  const { isAction, wrap } = useHost();
  const hint = useHints();
  const hints = [hint.move("scroll"), hint.cancel("close")];
  const body = usePanelBody(hints);
  const wide = body.columns >= WIDE_COLUMNS;
  const paragraph = (mark: string, text: string, tone: Tone): ReactNode[] =>
    wrap(text, body.columns - 2).map((line, index) => (
      <Span key={index} tone={tone}>
        {index === 0 ? mark : " "} {line}
      </Span>
    ));

  const systemRows = overview.systems.flatMap(({ name, enabled, state, spent }) => {
    const label = (
      <Span tone={enabled ? "accent" : "dim"} bold>
        {enabled ? "●" : "○"} {name.padEnd(NAME_COLUMNS)}
      </Span>
    );
    const aside = (
      <Span tone="muted">
        {wide && `${count(spent.tokens)} tokens  `}
        {dollars(spent.cost).padStart(6)}
      </Span>
    );
    if (!wide) return [{ text: label, aside }, ...paragraph(" ", state, "text").map((text) => ({ text }))];
    const text = (
      <>
        {label}
        <Span>{state}</Span>
      </>
    );
    return [{ text, aside }];
  });
  const healthRows =
    overview.findings.length === 0
      ? paragraph("✓", "No problems found", "success")
      : overview.findings.flatMap(({ problem, fix }) => [
          ...paragraph("!", problem, "warning"),
          ...paragraph(" ", fix, "muted"),
        ]);
  const rows: { text: ReactNode; aside?: ReactNode }[] = [
    ...systemRows,
    { text: "" },
    ...healthRows.map((text) => ({ text })),
  ];
  const { visible, position } = useScroll(rows, body.rows);
  useKeys((data) => {
    if (isAction(data, "tui.select.cancel") || isAction(data, "tui.select.confirm")) onClose();
  });

  return (
    <Panel title="Sidekicks" note={position || "this session"} hints={position ? hints : hints.slice(1)}>
      {visible.map(({ text, aside }, index) => (
        <Line key={index} aside={aside}>
          {text}
        </Line>
      ))}
    </Panel>
  );
}
