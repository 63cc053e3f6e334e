import type { ReactNode } from "react";
import type { HelpSection } from "../../engine/shared/help.ts";
import { useKeys, useScroll } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { labelledRows } from "../kit/labelled.tsx";
import { Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Rows, Span } from "../kit/text.tsx";

interface HelpPanelProps {
  title: string;
  sections: readonly HelpSection[];
  onClose: () => void;
}

export function HelpPanel({ title, sections, onClose }: HelpPanelProps): ReactNode {
  const host = useHost();
  const hint = useHints();
  const hints = [hint.move("scroll"), hint.cancel("close")];
  const body = usePanelBody(hints);
  const rows = sections.flatMap((section) => [
    ...(section.heading
      ? [
          "",
          <Span key={section.heading} bold>
            {section.heading}
          </Span>,
        ]
      : []),
    ...labelledRows(host, section.rows, body.columns, "accent"),
  ]);
  const { visible, position } = useScroll(rows, body.rows);
  useKeys((data) => {
    if (host.isAction(data, "tui.select.cancel") || host.isAction(data, "tui.select.confirm")) onClose();
  });
  return (
    <Panel title={title} note={position} hints={position ? hints : hints.slice(1)}>
      <Rows rows={visible} />
    </Panel>
  );
}
