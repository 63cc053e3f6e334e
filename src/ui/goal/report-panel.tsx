import { type ReactNode, useMemo, useState } from "react";
import { errorText } from "../../base/text/plain.ts";
import { useKeys, useScroll } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Lines } from "../kit/text.tsx";

interface Props {
  /** Markdown. */
  report: string;
  onCopy: () => Promise<void>;
  onClose: () => void;
}

export function GoalReport({ report, onCopy, onClose }: Props): ReactNode {
  const { isAction, isKey, markdown } = useHost();
  const hint = useHints();
  const [copied, setCopied] = useState("");
  const hints: Hint[] = [["c", "copy"], hint.cancel("close")];
  const scrolling = [hint.move("scroll"), ...hints];
  const body = usePanelBody(scrolling);
  const lines = useMemo(() => markdown(report, body.columns), [markdown, report, body.columns]);
  const { visible, position } = useScroll(lines, body.rows);
  useKeys((data) => {
    setCopied("");
    if (isAction(data, "tui.select.cancel") || isAction(data, "tui.select.confirm")) onClose();
    if (!isKey(data, "c")) return;
    onCopy().then(
      () => setCopied(", copied"),
      (error: unknown) => setCopied(`, not copied: ${errorText(error)}`),
    );
  });
  return (
    <Panel title={`Goal report${copied}`} note={position} hints={position ? scrolling : hints}>
      <Lines lines={visible} />
    </Panel>
  );
}
