import { Box, Text } from "ink";
import type { ReactNode } from "react";
import type { Exchange } from "../../engine/qq/btw/chat.ts";
import { type Host, useHost } from "../kit/host.ts";
import { Rule } from "../kit/panel.tsx";

/** Exchanges that were handed to the main agent, in the transcript. */
export function BtwCard({ exchanges }: { exchanges: readonly Exchange[] }): ReactNode {
  const host = useHost();
  const padding = host.columns > 2 ? 1 : 0;
  return (
    <Box flexDirection="column">
      <Rule title="btw" note="shared with the main agent" />
      <Box paddingX={padding}>
        <Text>{exchangeLines(host, exchanges, host.columns - 2 * padding).join("\n")}</Text>
      </Box>
      <Rule />
    </Box>
  );
}

export function exchangeLines(
  { bold, markdown, paint, wrap }: Host,
  exchanges: readonly Exchange[],
  width: number,
): string[] {
  return exchanges.flatMap((exchange, index) => [
    ...(index > 0 ? [""] : []),
    ...wrap(exchange.question, width - 2).map((line, row) => `${paint("accent", row === 0 ? "?" : " ")} ${bold(line)}`),
    ...(exchange.answer ? markdown(exchange.answer, width) : []),
    ...(exchange.status === "streaming" && !exchange.answer ? [paint("dim", "…")] : []),
    ...(exchange.status === "failed" ? wrap(exchange.reason, width).map((line) => paint("error", line)) : []),
  ]);
}
