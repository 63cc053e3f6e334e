import { Box, Text } from "ink";
import type { ReactNode } from "react";
import type { SideExchange } from "../../engine/qq/history.ts";
import { type Host, useHost } from "../kit/host.ts";
import { Rule } from "../kit/panel.tsx";

/** More rows of reads would push the answer out of view. */
const SHOWN_READS = 4;
const PAST: Record<string, string> = { reading: "read", listing: "listed", searching: "searched" };

/** Exchanges that were handed to the main agent, in the transcript. */
export function BtwCard({ exchanges }: { exchanges: readonly SideExchange[] }): ReactNode {
  const host = useHost();
  const padding = host.columns > 2 ? 1 : 0;
  return (
    <Box flexDirection="column">
      <Rule title="btw" note="shared with the main agent" />
      <Box paddingX={padding}>
        <Text>
          {exchanges.map((each) => exchangeLines(host, each, host.columns - 2 * padding).join("\n")).join("\n\n")}
        </Text>
      </Box>
      <Rule />
    </Box>
  );
}

/** With `numberCode`, each code block shows the digit that copies it. */
export function exchangeLines(host: Host, exchange: SideExchange, width: number, numberCode = false): string[] {
  const { bold, markdown, oneLine, paint, truncate, wrap } = host;
  const { question, answer, status } = exchange;
  const reads = (exchange.reads ?? []).map((read) =>
    status === "streaming" ? read : read.replace(/^\w+/, (verb) => PAST[verb] ?? verb),
  );
  const hidden = reads.length > SHOWN_READS ? reads.length - SHOWN_READS + 1 : 0;
  const shownReads = hidden > 0 ? [`${hidden} earlier reads`, ...reads.slice(hidden)] : reads;
  return [
    ...wrap(question, width - 2).map((line, row) => `${paint("accent", row === 0 ? "?" : " ")} ${bold(line)}`),
    ...shownReads.map((read) => paint("dim", truncate(`· ${oneLine(read)}`, width))),
    ...(answer ? markdown(answer, width, numberCode) : []),
    ...(exchange.status === "streaming" && !answer ? [paint("dim", "…")] : []),
    ...(exchange.status === "failed" ? wrap(exchange.reason, width).map((line) => paint("error", line)) : []),
  ];
}
