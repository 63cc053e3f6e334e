import type { KeyId } from "@earendil-works/pi-tui";
import { type ReactNode, useState } from "react";
import type { PickRow, PromptRow, ScoutReport } from "../../engine/scout/report.ts";
import type { Corrections, ModuleName } from "../../engine/scout/settings.ts";
import type { Store } from "../../base/store.ts";
import { useKeys, useStep, useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { labelledRows, paragraphRows } from "../kit/labelled.tsx";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Choice, rowsAround } from "../kit/selection.tsx";
import { Rows, Span } from "../kit/text.tsx";

interface Props {
  report: Store<ScoutReport>;
  onToggle: (name: ModuleName, on: boolean) => void;
  /** Puts a skill in one of the user's lists, or in neither. */
  onCorrect: (skill: string, list: keyof Corrections | undefined) => void;
  onClose: () => void;
}

/** A place for the pointer: one pick, or a prompt that had none. The first under a prompt draws that prompt too. */
interface Stop {
  prompt: PromptRow;
  pick?: PickRow;
  isFirst: boolean;
}

const WIDE_COLUMNS = 56;
const MODULE_LABEL_COLUMNS = 16;
const PICKS_PER_PAGE = 5;
const CORRECTIONS = [
  ["p", "pinned", "pin", "unpin"],
  ["h", "hidden", "hide", "unhide"],
] as const;

export function ScoutPanel({ report, onToggle, onCorrect, onClose }: Props): ReactNode {
  const { state, modules, facts, recent } = useStore(report);
  const host = useHost();
  const hint = useHints();
  const hintsAt = (pick: Pick<PickRow, "correction"> | undefined, moves: boolean): Hint[] => [
    ...(moves ? [hint.move("move")] : []),
    ...(pick ? CORRECTIONS.map(([key, list, set, unset]): Hint => [key, pick.correction === list ? unset : set]) : []),
    [`1-${modules.length}`, "toggle"],
    hint.cancel("close"),
  ];
  const { columns, rows: height } = usePanelBody(hintsAt({ correction: "hidden" }, true));

  const summary = [
    [...paragraphRows(host, state, columns), ...switchRows(modules, columns)],
    labelledRows(host, facts, columns),
  ];
  const stops = recent.flatMap((prompt): Stop[] =>
    (prompt.picks?.length ? prompt.picks : [undefined]).map((pick, index) => ({ prompt, pick, isFirst: index === 0 })),
  );
  const stopRows = ({ prompt, pick, isFirst }: Stop, selected: boolean): ReactNode[] => [
    ...(isFirst ? [<PromptLine key="prompt" prompt={prompt} columns={columns} />] : []),
    ...indented(
      paragraphRows(host, isFirst ? prompt.remarks : "", columns - 2, prompt.hasTrouble ? "warning" : "muted"),
    ),
    ...pickRows(pick, prompt.picks ? "no skills" : "skills not routed", selected),
  ];
  const pickRows = (pick: PickRow | undefined, none: string, selected: boolean): ReactNode[] => {
    const name = <Choice selected={selected}>{pick?.name ?? none}</Choice>;
    const details = pick
      ? [pick.correction, pick.read ? "read" : "not read", pick.why].filter(Boolean).join(" · ")
      : "";
    if (pick && host.measure(host.oneLine(pick.name + details)) + 4 > columns) {
      return [name, ...indented(indented(paragraphRows(host, details, columns - 4, "muted")))];
    }
    return [
      <>
        {name}
        <Span tone="muted">{`  ${details}`}</Span>
      </>,
    ];
  };
  const heading = (
    <Span key="heading" bold>
      {stops.length > 0 ? "Recent prompts" : "No decision yet"}
    </Span>
  );
  // On a small screen the parts of the summary are stops too, so that each can be brought into view.
  const firstRows = stops[0] ? stopRows(stops[0], false).length : 0;
  const above = summary.flat().length + 1 + firstRows > height ? summary : [];
  // The pointer's place is kept among the picks, so that it stays on its pick when a resize changes what is above.
  const [place, setPlace] = useState(0);
  const total = above.length + stops.length;
  const index = Math.max(0, Math.min(total - 1, stops.length > 0 ? above.length + place : place));
  const step = useStep(PICKS_PER_PAGE);
  const selected = stops[index - above.length];
  const [first = [], ...rest] = stops.map((stop) => stopRows(stop, stop === selected));
  const items = [...above, [...(above.length > 0 ? [] : summary.flat()), heading, ...first], ...rest];
  const { visible, position } = rowsAround(items, index, height);

  useKeys((data) => {
    const module = modules.find((_, number) => host.isKey(data, `${number + 1}` as KeyId));
    const list = CORRECTIONS.find(([key]) => host.isKey(data, key))?.[1];
    const pick = selected?.pick;
    if (module) onToggle(module.name, !module.on);
    else if (list && pick) onCorrect(pick.name, pick.correction === list ? undefined : list);
    else if (host.isAction(data, "tui.select.cancel") || host.isAction(data, "tui.select.confirm")) onClose();
    else setPlace(Math.max(0, Math.min(total - 1, index + step(data))) - (stops.length > 0 ? above.length : 0));
  });

  return (
    <Panel title="Scout" note={position} hints={hintsAt(selected?.pick, total > 1)}>
      <Rows rows={visible} />
    </Panel>
  );
}

function PromptLine({ prompt: { prompt, by }, columns }: { prompt: PromptRow; columns: number }): ReactNode {
  const { oneLine, truncate } = useHost();
  const decider = columns >= WIDE_COLUMNS && by !== "nobody" ? ` · ${by}` : "";
  return (
    <>
      <Span>{truncate(oneLine(`“${prompt}”`), Math.max(1, columns - decider.length))}</Span>
      <Span tone="dim">{decider}</Span>
    </>
  );
}

function switchRows(modules: ScoutReport["modules"], columns: number): ReactNode[] {
  const perRow = columns >= WIDE_COLUMNS ? 2 : 1;
  const switches = modules.map(({ name, label, on }, index) => [
    <Span key={`${name} key`} tone="accent">{`${index + 1} `}</Span>,
    <Span key={`${name} state`} tone={on ? "success" : "dim"}>
      {on ? "● on  " : "○ off "}
    </Span>,
    <Span key={name}>{label.padEnd(perRow > 1 ? MODULE_LABEL_COLUMNS : 0)}</Span>,
  ]);
  return Array.from({ length: switches.length / perRow }, (_, row) =>
    switches.slice(row * perRow, (row + 1) * perRow).flat(),
  );
}

function indented(rows: readonly ReactNode[]): ReactNode[] {
  return rows.map((row) => (
    <>
      <Span>{"  "}</Span>
      {row}
    </>
  ));
}
