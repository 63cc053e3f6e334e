import { type ReactNode, useMemo, useState } from "react";
import type { NextQuestion } from "../../engine/escalate/pi/browser.ts";
import type { Report } from "../../engine/escalate/report/report.ts";
import type { ModelOption } from "../../base/models.ts";
import { dollars } from "../../base/text/format.ts";
import { useKeys, useScroll } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { paragraphRows } from "../kit/labelled.tsx";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Choice, rowsAround, useSelection } from "../kit/selection.tsx";
import { TextInput, useTextField } from "../kit/text-input.tsx";
import { Line, Rows, Span } from "../kit/text.tsx";
import { SearchList } from "../picker/search-list.tsx";
import { reportRows, titleOf } from "./report-rows.tsx";

interface Props {
  /** Newest first, and at least one. */
  reports: readonly Report[];
  hasFindings: (report: Report) => boolean;
  models: readonly ModelOption[];
  /** Resolves with the outcome in a word or two. */
  copy: (text: string) => Promise<string>;
  /** Hears whether the panel holds typed text. */
  onTyping: (isTyping: boolean) => void;
  onDone: (next?: NextQuestion) => void;
}

type PanelPage = "list" | "report" | "follow-up" | "second opinion";

const ACTIONS: Hint[] = [
  ["c", "copy"],
  ["f", "follow-up"],
  ["s", "second opinion"],
];
const REVIEW_ACTIONS: Hint[] = [
  ["x", "fix"],
  ["r", "recheck"],
];
const WIDE_COLUMNS = 64;

/** This session's consultations. */
export function ConsultationsPanel({ reports, hasFindings, models, copy, onTyping, onDone }: Props): ReactNode {
  const { isKey } = useHost();
  const hint = useHints();
  const [{ screen, index }, setPlace] = useState<{ screen: PanelPage; index: number }>({ screen: "list", index: 0 });
  const [copied, setCopied] = useState("");
  const back = (): void => setPlace({ screen: "list", index });
  const withFindings = useMemo(() => reports.map(hasFindings), [reports, hasFindings]);
  const act = (data: string, at: number): void => {
    setCopied("");
    if (isKey(data, "c")) void copy(reports[at]?.answer ?? "").then(setCopied);
    else if (isKey(data, "f")) setPlace({ screen: "follow-up", index: at });
    else if (isKey(data, "s")) setPlace({ screen: "second opinion", index: at });
    else if (withFindings[at] && isKey(data, "x")) onDone({ kind: "fix", index: at });
    else if (withFindings[at] && isKey(data, "r")) onDone({ kind: "recheck", index: at });
  };
  const report = reports[index];
  const others = useMemo(
    () => models.filter(({ id }) => id !== report?.model).map(({ id, name }) => ({ id, keywords: `${id} ${name}` })),
    [models, report],
  );

  const actions = (isReview = false): Hint[] => (isReview ? [...REVIEW_ACTIONS, ...ACTIONS] : ACTIONS);

  if (screen === "list" || !report) {
    const onOpen = (at: number): void => setPlace({ screen: "report", index: at });
    return (
      <List
        {...{ reports, copied, onOpen }}
        actions={actions(withFindings.includes(true))}
        initial={index}
        onKey={act}
        onClose={() => onDone()}
      />
    );
  }
  if (screen === "report")
    return (
      <Reader
        {...{ report, copied }}
        actions={actions(withFindings[index])}
        onKey={(data) => act(data, index)}
        onBack={back}
      />
    );
  if (screen === "follow-up") {
    return (
      <FollowUp
        {...{ report, onTyping }}
        onAsk={(question) => onDone({ kind: screen, index, question })}
        onBack={back}
      />
    );
  }
  return (
    <SearchList
      title="Second opinion from"
      items={others}
      initial={undefined}
      current={undefined}
      saved={undefined}
      hints={[hint.move("move"), hint.confirm("ask"), hint.cancel("back")]}
      detail={() => ""}
      onPick={({ id }) => onDone({ kind: screen, index, model: id })}
      onCancel={back}
    />
  );
}

function List(props: {
  reports: readonly Report[];
  initial: number;
  actions: Hint[];
  copied: string;
  onOpen: (index: number) => void;
  onKey: (data: string, index: number) => void;
  onClose: () => void;
}): ReactNode {
  const { isAction } = useHost();
  const hint = useHints();
  const hints = [hint.move("move"), hint.confirm("read"), ...props.actions, hint.cancel("close")];
  const body = usePanelBody(hints);
  const isWide = body.columns >= WIDE_COLUMNS;
  const { index } = useSelection(props.reports.length, isWide ? body.rows : body.rows >> 1, props.initial);
  useKeys((data) => {
    if (isAction(data, "tui.select.cancel")) props.onClose();
    else if (isAction(data, "tui.select.confirm")) props.onOpen(index);
    else props.onKey(data, index);
  });
  const items = props.reports.map((report, at) => {
    const facts = (
      <Span tone="muted">{`  ${report.model}${report.work ? ` · ${dollars(report.work.cost)}` : ""}`}</Span>
    );
    const question = (
      <Line key={at} aside={isWide && facts}>
        <Choice selected={at === index}>{`${report.follows ? "↳ " : ""}${questionOf(report)}`}</Choice>
      </Line>
    );
    return isWide ? [question] : [question, <Line key={`${at} facts`}>{facts}</Line>];
  });
  const { visible, position } = rowsAround(items, index, body.rows);
  return (
    <Panel title="Oracle consultations" note={props.copied || position} hints={hints}>
      {visible}
    </Panel>
  );
}

function Reader(props: {
  report: Report;
  actions: Hint[];
  copied: string;
  onKey: (data: string) => void;
  onBack: () => void;
}): ReactNode {
  const { report } = props;
  const host = useHost();
  const hint = useHints();
  const hints = [hint.move("scroll"), ...props.actions, hint.cancel("back")];
  const body = usePanelBody(hints);
  const rows = useMemo(() => {
    const { text, facts } = reportRows(host, report, body.columns);
    return [...paragraphRows(host, `> ${questionOf(report)}`, body.columns, "muted"), "", ...text, ...facts];
  }, [host, report, body.columns]);
  const { visible, position } = useScroll(rows, body.rows);
  useKeys((data) => (host.isAction(data, "tui.select.cancel") ? props.onBack() : props.onKey(data)));
  return (
    <Panel
      title={titleOf(report)}
      note={props.copied || position || report.model}
      hints={position ? hints : hints.slice(1)}
    >
      <Rows rows={visible} />
    </Panel>
  );
}

function FollowUp(props: {
  report: Report;
  onTyping: Props["onTyping"];
  onAsk: (question: string) => void;
  onBack: () => void;
}): ReactNode {
  const { isAction } = useHost();
  const hint = useHints();
  const hints = [hint.confirm("ask"), hint.cancel("back")];
  const { columns } = usePanelBody(hints);
  const field = useTextField();
  useKeys((data) => {
    const question = field.editor.value().trim();
    if (isAction(data, "tui.select.cancel")) props.onBack();
    else if (!isAction(data, "tui.select.confirm")) field.handle(data);
    else if (question) props.onAsk(question);
    props.onTyping(!isAction(data, "tui.select.cancel") && field.editor.value() !== "");
  });
  return (
    <Panel title="Follow up" note={props.report.model} hints={hints}>
      <Line>
        <Span tone="muted">{questionOf(props.report)}</Span>
      </Line>
      <TextInput field={field} columns={columns} placeholder="your next question" />
    </Panel>
  );
}

/** Release 0.1.0 stored no question with a report from /escalate. */
function questionOf({ question }: Report): string {
  return question ?? "(from /escalate)";
}
