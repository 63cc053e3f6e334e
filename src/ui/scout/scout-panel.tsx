import type { KeyId } from "@earendil-works/pi-tui";
import type { ReactNode } from "react";
import type { ScoutReport } from "../../engine/scout/report.ts";
import type { ModuleName } from "../../engine/scout/settings.ts";
import type { Store } from "../../engine/store.ts";
import { useKeys, useScroll, useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Line, Span } from "../kit/text.tsx";

interface Props {
  report: Store<ScoutReport>;
  onToggle: (name: ModuleName, on: boolean) => void;
  onClose: () => void;
}

const WIDE_COLUMNS = 56;
const LABEL_COLUMNS = 12;
const MODULE_COLUMNS = 24;

export function ScoutPanel({ report, onToggle, onClose }: Props): ReactNode {
  const { state, modules, facts, last, recent } = useStore(report);
  const { isAction, isKey, wrap } = useHost();
  const hint = useHints();
  const toggleHint: Hint = [`1-${modules.length}`, "toggle"];
  const hints = [toggleHint, hint.move("scroll"), hint.cancel("close")];
  const body = usePanelBody(hints);
  const wide = body.columns >= WIDE_COLUMNS;

  const factRows = ([label, text]: [string, string]): ReactNode[] =>
    wide
      ? wrap(text, body.columns - LABEL_COLUMNS).map((line, index) => (
          <>
            <Span tone="muted">{(index === 0 ? label : "").padEnd(LABEL_COLUMNS)}</Span>
            <Span>{line}</Span>
          </>
        ))
      : wrap(`${label}: ${text}`, body.columns).map((line, index) => (
          <>
            <Span tone="muted">{index === 0 && line.slice(0, label.length + 1)}</Span>
            <Span>{index === 0 ? line.slice(label.length + 1) : line}</Span>
          </>
        ));
  const switches = modules.map(({ name, label, on }, index) => [
    <Span key={`${name} key`} tone="accent">
      {index + 1}{" "}
    </Span>,
    <Span key={`${name} state`} tone={on ? "success" : "dim"}>
      {on ? "● on  " : "○ off "}
    </Span>,
    <Span key={name}>{label.padEnd(wide ? MODULE_COLUMNS - 8 : 0)}</Span>,
  ]);
  const perRow = wide ? 2 : 1;
  const heading = (text: string): ReactNode[] => [
    ...(wide ? [""] : []),
    <Span key={text} bold>
      {text}
    </Span>,
  ];
  const rows: ReactNode[] = [
    ...wrap(state, body.columns).map((line, index) => <Span key={index}>{line}</Span>),
    ...Array.from({ length: switches.length / perRow }, (_, row) =>
      switches.slice(row * perRow, (row + 1) * perRow).flat(),
    ),
    ...heading(last.length > 0 ? "Last decision" : "No decision yet"),
    ...last.flatMap(factRows),
    ...heading("Since start-up"),
    ...facts.flatMap(factRows),
    ...(recent.length > 0 ? heading("Recent") : []),
    ...recent.map(({ latency, by, trouble, prompt }) => (
      <>
        <Span tone="muted">{latency.padStart(5)} </Span>
        <Span tone={trouble ? "warning" : undefined}>{(trouble ?? by).padEnd(wide ? 13 : 0)} </Span>
        <Span tone="muted">{prompt}</Span>
      </>
    )),
  ];
  const { visible, position } = useScroll(rows, body.rows);
  useKeys((data) => {
    const module = modules.find((_, index) => isKey(data, `${index + 1}` as KeyId));
    if (module) onToggle(module.name, !module.on);
    else if (isAction(data, "tui.select.cancel") || isAction(data, "tui.select.confirm")) onClose();
  });

  return (
    <Panel title="Scout" note={position} hints={position ? hints : hints.toSpliced(1, 1)}>
      {visible.map((row, index) => (
        <Line key={index}>{row}</Line>
      ))}
    </Panel>
  );
}
