import type { ReactNode } from "react";
import { useKeys, useScroll } from "./hooks.ts";
import { useHost } from "./host.ts";
import { Panel, useHints, usePanelBody } from "./panel.tsx";
import { Rows } from "./text.tsx";

interface PagePanelProps {
  title: string;
  rows: (columns: number) => ReactNode[];
  onClose: () => void;
}

/** A panel that is only read: it scrolls, and Enter or Escape closes it. */
export function PagePanel({ title, rows, onClose }: PagePanelProps): ReactNode {
  const host = useHost();
  const hint = useHints();
  const hints = [hint.move("scroll"), hint.cancel("close")];
  const body = usePanelBody(hints);
  const { visible, position } = useScroll(rows(body.columns), body.rows);
  useKeys((data) => {
    if (host.isAction(data, "tui.select.cancel") || host.isAction(data, "tui.select.confirm")) onClose();
  });
  return (
    <Panel title={title} note={position} hints={position ? hints : hints.slice(1)}>
      <Rows rows={visible} />
    </Panel>
  );
}
