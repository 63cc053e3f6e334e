import { Box, Text } from "ink";
import type { ReactNode } from "react";
import { useHost } from "../kit/host.ts";
import { Rule } from "../kit/panel.tsx";
import { Line, Span } from "../kit/text.tsx";

/** Also what a report's entry or message stores in the session. */
export interface ReportCardProps {
  model: string;
  /** Given for /oracle, whose command line leaves nothing in the transcript. */
  question?: string;
  answer: string;
  truncated: boolean;
}

const QUESTION_ROWS = 3;

/** A report in the transcript. */
export function ReportCard({ model, question, answer, truncated }: ReportCardProps): ReactNode {
  const { columns, markdown, wrap } = useHost();
  const padding = columns > 2 ? 1 : 0;
  const width = columns - 2 * padding;
  const asked = question ? wrap(question, width - 2) : [];
  return (
    <Box flexDirection="column">
      <Rule title={truncated ? "Oracle (cut short)" : "Oracle"} note={model} />
      <Box flexDirection="column" paddingX={padding}>
        {asked.slice(0, QUESTION_ROWS).map((line, index) => (
          <Line key={index}>
            <Span tone="muted">
              {index === 0 ? "> " : "  "}
              {line}
              {index === QUESTION_ROWS - 1 && asked.length > QUESTION_ROWS && "…"}
            </Span>
          </Line>
        ))}
        {asked.length > 0 && <Line />}
        <Text>{markdown(answer, width).join("\n")}</Text>
      </Box>
      <Rule />
    </Box>
  );
}
