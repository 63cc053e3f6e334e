import type { ReactNode } from "react";
import { count, dollars } from "../../base/text/format.ts";
import type { CostReport } from "../../engine/shared/cost.ts";
import { type Host, useHost } from "../kit/host.ts";
import { paragraphRows } from "../kit/labelled.tsx";
import { PagePanel } from "../kit/page-panel.tsx";
import { Span } from "../kit/text.tsx";

const BAR_COLUMNS = 30;
/** With less room than this, the tokens give way to the bars. */
const TOKENS_COLUMNS = 56;

export function CostPanel({ report, onClose }: { report: CostReport; onClose: () => void }): ReactNode {
  const host = useHost();
  return <PagePanel title="Cost" rows={(columns) => chartRows(host, report, columns)} onClose={onClose} />;
}

function chartRows(host: Host, { summary, tables }: CostReport, columns: number): ReactNode[] {
  const all = tables.flatMap(({ rows }) => rows);
  const widest = (texts: string[]): number => Math.max(0, ...texts.map((text) => host.measure(host.oneLine(text))));
  const tokensOf = (tokens: number): string => (columns < TOKENS_COLUMNS ? "" : `  ${count(tokens)} tokens`);
  const labelWidth = Math.min(widest(all.map(({ label }) => label)), Math.ceil(columns * 0.4));
  const costWidth = widest(all.map(({ cost }) => dollars(cost)));
  const tokensWidth = widest(all.map(({ tokens }) => tokensOf(tokens)));
  const barWidth = Math.min(BAR_COLUMNS, Math.max(0, columns - labelWidth - costWidth - tokensWidth - 2));

  const tableRows = tables.flatMap(({ heading, rows }) => {
    const highest = Math.max(...rows.map(({ cost }) => cost));
    return [
      "",
      <Span key={heading} bold>
        {heading}
      </Span>,
      ...rows.map(({ label, cost, tokens }) => {
        const name = host.truncate(host.oneLine(label), labelWidth);
        const bar = cost > 0 ? "█".repeat(Math.round((barWidth * cost) / highest)) || "▏" : "";
        return (
          <>
            <Span>{name + " ".repeat(Math.max(0, labelWidth - host.measure(name)))}</Span>
            <Span>{` ${dollars(cost).padStart(costWidth)} `}</Span>
            <Span tone="accent">{bar.padEnd(barWidth)}</Span>
            <Span tone="muted">{tokensOf(tokens).padStart(tokensWidth)}</Span>
          </>
        );
      }),
    ];
  });
  return [...paragraphRows(host, summary, columns), ...tableRows];
}
