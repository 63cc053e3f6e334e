import { type ReactNode, useState } from "react";
import type { Overview, SystemRow } from "../../engine/shared/overview.ts";
import type { Finding } from "../../base/systems.ts";
import { count, dollars } from "../../base/text/format.ts";
import { useKeys, useScroll } from "../kit/hooks.ts";
import { type Host, type Tone, useHost } from "../kit/host.ts";
import { paragraphRows } from "../kit/labelled.tsx";
import { Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Choice, rowsAround, useSelection } from "../kit/selection.tsx";
import { Line, Rows, Span } from "../kit/text.tsx";

interface OverviewPanelProps {
  overview: Overview;
  /** The row to start on. Systems come first, then findings. */
  initial?: number;
  /** Called with the row whose view to open or whose fix to apply, or with nothing to close. */
  onDone: (row?: number) => void;
}

interface Row {
  text: ReactNode;
  aside?: ReactNode;
}

const WIDE_COLUMNS = 64;
const TOKENS_COLUMNS = 90;
/** The pointer and a mark. */
const MARGIN = 4;
/** Two rules, and the hints of a narrow panel. */
const FRAME_ROWS = 4;
const HELP_HINT = "Type help after a command to see its forms.";

export function OverviewPanel({ overview, initial = 0, onDone }: OverviewPanelProps): ReactNode {
  const [{ row, asking }, setState] = useState({ row: initial, asking: false });
  const findingAt = (index: number): Finding | undefined => overview.findings[index - overview.systems.length];
  const finding = findingAt(row);
  if (asking && finding) {
    return (
      <FindingPage finding={finding} onApply={() => onDone(row)} onBack={() => setState({ row, asking: false })} />
    );
  }
  const pick = (index: number): void => (findingAt(index) ? setState({ row: index, asking: true }) : onDone(index));
  return <List overview={overview} initial={row} onPick={pick} onClose={() => onDone()} />;
}

function List(props: {
  overview: Overview;
  initial: number;
  onPick: (row: number) => void;
  onClose: () => void;
}): ReactNode {
  const { systems, findings } = props.overview;
  const host = useHost();
  const hint = useHints();
  const { index } = useSelection(systems.length + findings.length, Math.floor(host.rows / 4), props.initial);
  const { columns } = usePanelBody([]);
  const nameColumns = Math.max(...systems.map(({ name }) => name.length)) + 2;
  const items = [
    ...systems.map((each, at) => systemRows(host, each, at === index, nameColumns, columns)),
    ...findings.map((each, at) => findingRows(host, each, systems.length + at === index, columns)),
  ];
  const problems = findings.filter(({ optional }) => !optional).length;
  items[systems.length - 1]?.push(
    ...paragraphRows(host, HELP_HINT, columns - MARGIN, "dim").map((text) => indented(MARGIN, text)),
    { text: "" },
    ...(problems === 0 ? [indented(2, <Span tone="success">✓ No problems found</Span>)] : []),
  );

  const tooTall = (items[index]?.length ?? 0) > host.rows - FRAME_ROWS;
  const finding = findings[index - systems.length];
  const enter = finding ? (finding.action?.label ?? (tooTall && "read all")) : systems[index]?.opens;
  const hints = [hint.move("move"), ...(enter ? [hint.confirm(enter)] : []), hint.cancel("close")];
  const { visible, position } = rowsAround(items, index, usePanelBody(hints).rows);
  useKeys((data) => {
    if (host.isAction(data, "tui.select.cancel")) props.onClose();
    else if (enter && host.isAction(data, "tui.select.confirm")) props.onPick(index);
  });
  // The problems come last, and may be out of view.
  const tally = position && problems > 0 ? `${problems} ${problems === 1 ? "problem" : "problems"} · ` : "";
  return (
    <Panel title="Sidekicks" note={tally + position} hints={hints}>
      {visible.map(({ text, aside }, at) => (
        <Line key={at} aside={aside}>
          {text}
        </Line>
      ))}
    </Panel>
  );
}

function systemRows(host: Host, system: SystemRow, selected: boolean, nameColumns: number, columns: number): Row[] {
  const { name, enabled, state, spent, spentIn, commands } = system;
  const wide = columns >= WIDE_COLUMNS;
  const tokens = columns >= TOKENS_COLUMNS && spent.tokens > 0 ? `${count(spent.tokens)} tokens · ` : "";
  const spend = enabled ? `${tokens}${dollars(spent.cost)} ${spentIn}` : "";
  const indent = MARGIN + (wide ? nameColumns : 0);
  const states = paragraphRows(host, state, columns - indent - (wide ? spend.length + 2 : 0));
  const heading = (
    <>
      <Choice selected={selected} />
      <Span tone={enabled ? "success" : "dim"}>{enabled ? "● " : "○ "}</Span>
      <Span tone={selected ? "accent" : undefined} bold>
        {wide ? name.padEnd(nameColumns) : name}
      </Span>
      {wide && states.shift()}
    </>
  );
  const rest = [...states, ...paragraphRows(host, commands.join("  "), columns - indent, "muted")];
  return [{ text: heading, aside: <Span tone="muted">{spend}</Span> }, ...rest.map((text) => indented(indent, text))];
}

function findingRows(host: Host, finding: Finding, selected: boolean, columns: number): Row[] {
  const tone = toneOf(finding);
  const [first, ...rest] = paragraphRows(host, finding.problem, columns - MARGIN, tone);
  const heading = (
    <>
      <Choice selected={selected} />
      <Span tone={tone ?? "accent"}>{finding.optional ? "+ " : "! "}</Span>
      {first}
    </>
  );
  const fix = finding.action ? [] : paragraphRows(host, finding.fix, columns - MARGIN, "muted");
  return [{ text: heading }, ...[...rest, ...fix].map((text) => indented(MARGIN, text))];
}

function indented(columns: number, text: ReactNode): Row {
  return {
    text: (
      <>
        {" ".repeat(columns)}
        {text}
      </>
    ),
  };
}

function toneOf({ optional }: Finding): Tone | undefined {
  return optional ? undefined : "warning";
}

/** Says what a fix will change, and asks. A finding with no action has only its advice. */
function FindingPage({
  finding,
  onApply,
  onBack,
}: {
  finding: Finding;
  onApply: () => void;
  onBack: () => void;
}): ReactNode {
  const host = useHost();
  const hint = useHints();
  const { action } = finding;
  const hints = [hint.move("scroll"), ...(action ? [hint.confirm(action.label)] : []), hint.cancel("back")];
  const { columns, rows } = usePanelBody(hints);
  const { visible, position } = useScroll(
    [
      ...paragraphRows(host, finding.problem, columns, toneOf(finding)),
      "",
      ...paragraphRows(host, action?.change ?? finding.fix, columns),
    ],
    rows,
  );
  useKeys((data) => {
    if (host.isAction(data, "tui.select.cancel")) onBack();
    else if (action && host.isAction(data, "tui.select.confirm")) onApply();
  });
  return (
    <Panel title="Sidekicks" note={position} hints={position ? hints : hints.slice(1)}>
      <Rows rows={visible} />
    </Panel>
  );
}
