import type { ReactNode } from "react";
import type { HelpSection } from "../../engine/shared/help.ts";
import { useHost } from "../kit/host.ts";
import { labelledRows } from "../kit/labelled.tsx";
import { PagePanel } from "../kit/page-panel.tsx";
import { Span } from "../kit/text.tsx";

interface HelpPanelProps {
  title: string;
  sections: readonly HelpSection[];
  onClose: () => void;
}

export function HelpPanel({ title, sections, onClose }: HelpPanelProps): ReactNode {
  const host = useHost();
  const rows = (columns: number): ReactNode[] =>
    sections.flatMap((section) => [
      ...(section.heading
        ? [
            "",
            <Span key={section.heading} bold>
              {section.heading}
            </Span>,
          ]
        : []),
      ...labelledRows(host, section.rows, columns, "accent"),
    ]);
  return <PagePanel title={title} rows={rows} onClose={onClose} />;
}
