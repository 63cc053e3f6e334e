import { Fragment, type ReactNode, useState } from "react";
import type { GoalStatus } from "../../engine/goal/report/status.ts";
import type { Store } from "../../base/store.ts";
import { useKeys, useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Choice, rowsAround, useSelection } from "../kit/selection.tsx";
import { Rows } from "../kit/text.tsx";
import { stepRows } from "./parts.tsx";

interface Props {
  store: Store<GoalStatus | undefined>;
  /** The id of the step that is selected at first. */
  selected?: number;
  /** Drops a step, or brings a dropped one back. */
  onToggle: (id: number) => void;
  /** Called with the step to reword, or with nothing. */
  onClose: (id?: number) => void;
}

export function GoalSteps({ store, selected, onToggle, onClose }: Props): ReactNode {
  const host = useHost();
  const hint = useHints();
  const plan = useStore(store)?.goal.plan ?? [];
  const [dropping, setDropping] = useState(false);
  const hintsFor = (toggle: string): Hint[] => [
    hint.move("select"),
    hint.confirm("reword"),
    ["d", toggle],
    hint.cancel("back"),
  ];
  const body = usePanelBody(hintsFor("bring back"));
  const { index } = useSelection(
    plan.length,
    Math.floor(body.rows / 2),
    plan.findIndex(({ id }) => id === selected),
  );
  const step = plan[index];
  const dropped = step?.status === "dropped";
  useKeys((data) => {
    const toggles = host.isKey(data, "d");
    // Dropping the last open step lets the goal complete at once.
    setDropping(toggles && !dropping && !dropped);
    if (toggles && step && (dropping || dropped)) onToggle(step.id);
    if (dropping) return;
    if (host.isAction(data, "tui.select.confirm")) onClose(step?.id);
    else if (host.isAction(data, "tui.select.cancel")) onClose();
  });
  const items = plan.map((each) =>
    stepRows(host, each, body.columns - 2).map((row, at) => (
      <Fragment key={at}>
        <Choice selected={each === step && at === 0} />
        {row}
      </Fragment>
    )),
  );
  const { visible, position } = rowsAround(items, index, body.rows);
  const hints: Hint[] = dropping
    ? [["d", "again to drop"], hint.cancel("keep")]
    : hintsFor(dropped ? "bring back" : "drop");
  return (
    <Panel title="Goal steps" note={position} hints={hints}>
      <Rows rows={visible} />
    </Panel>
  );
}
