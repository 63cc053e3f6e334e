import type { ReactNode } from "react";
import { useKeys } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { Panel, useHints } from "../kit/panel.tsx";
import { Choice, useSelection } from "../kit/selection.tsx";
import { Line } from "../kit/text.tsx";

const ANSWERS = ["Save it as the default", "Use it in this session only"];

/** `onDone` is called with nothing when the user cancels. */
export function SaveOffer({ title, onDone }: { title: string; onDone: (save?: boolean) => void }): ReactNode {
  const { isAction, isKey } = useHost();
  const hint = useHints();
  const { index } = useSelection(ANSWERS.length, ANSWERS.length);
  useKeys((data) => {
    if (isKey(data, "ctrl+s")) onDone(true);
    else if (isAction(data, "tui.select.confirm")) onDone(index === 0);
    else if (isAction(data, "tui.select.cancel")) onDone();
  });
  return (
    <Panel title={title} hints={[hint.move("move"), hint.confirm("choose"), hint.cancel("cancel")]}>
      {ANSWERS.map((answer, at) => (
        <Line key={answer}>
          <Choice selected={at === index}>{answer}</Choice>
        </Line>
      ))}
    </Panel>
  );
}
