import { Box, Text } from "ink";
import type { ReactNode } from "react";
import type { Report } from "../../engine/escalate/report/report.ts";
import { useHost } from "../kit/host.ts";
import { paragraphRows } from "../kit/labelled.tsx";
import { Rule } from "../kit/panel.tsx";
import { Line, Rows, Span } from "../kit/text.tsx";
import { reportRows, titleOf } from "./report-rows.tsx";

const QUESTION_ROWS = 3;
const NEXT_STEPS = "Next: /oracle --fix, then /oracle --recheck";

/** A report in the transcript. */
export function ReportCard(report: Report): ReactNode {
  const host = useHost();
  const padding = host.columns > 2 ? 1 : 0;
  const width = host.columns - 2 * padding;
  const asked =
    report.question && !report.escalated && !report.review && !report.recheck
      ? host.wrap(report.question, width - 2)
      : [];
  const { text, facts } = reportRows(host, report, width);
  const isActionable = report.findings?.some(({ fixed }) => !fixed);
  const title = titleOf(report);
  // A rule drops a note that does not fit, and cards from several models differ only by it.
  const fits = host.measure(title + host.oneLine(report.model)) + 7 <= host.columns;
  return (
    <Box flexDirection="column">
      <Rule title={title} note={fits ? report.model : report.model.split("/").at(-1)} />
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
        <Text>{text.join("\n")}</Text>
        <Rows rows={[...facts, ...paragraphRows(host, isActionable ? NEXT_STEPS : "", width, "muted")]} />
      </Box>
      <Rule />
    </Box>
  );
}
