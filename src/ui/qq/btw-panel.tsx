import { type ReactNode, useMemo, useState } from "react";
import type { BtwEnding, BtwQuestion } from "../../engine/qq/btw/chat.ts";
import type { SideExchange } from "../../engine/qq/history.ts";
import type { Store } from "../../base/store.ts";
import { errorText } from "../../base/text/plain.ts";
import { useKeys, useScroll, useStep, useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { TextInput, useTextField } from "../kit/text-input.tsx";
import { Line, Lines, Span } from "../kit/text.tsx";
import { exchangeLines } from "./btw-card.tsx";

interface BtwPanelProps {
  /** Oldest first, and never empty. */
  exchanges: Store<readonly SideExchange[]>;
  /** What the main agent is doing. Nothing while it is idle. */
  activity: Store<string | undefined>;
  onAsk: (question: BtwQuestion) => void;
  /** Hears the follow-up that is typed and not yet asked. */
  onDraft: (text: string) => void;
  onCopy: (text: string) => Promise<void>;
  onClose: (ending: BtwEnding) => void;
}

/** A taller panel would hide all of the main agent's work. */
const MOST_ROWS = 16;
const DIGITS = ["1", "2", "3", "4", "5", "6", "7", "8", "9"] as const;

/** Shows one side answer at a time, beginning with the last. */
export function BtwPanel(props: BtwPanelProps): ReactNode {
  const exchanges = useStore(props.exchanges);
  const [back, setBack] = useState(0);
  const index = exchanges.length - 1 - back;
  const exchange = exchanges[index];
  if (!exchange) return null;
  return (
    // The key gives each answer its own scroll position, which starts at the top.
    <AnswerPage
      {...props}
      key={index}
      exchange={exchange}
      place={exchanges.length > 1 ? `answer ${index + 1} of ${exchanges.length}` : ""}
      busy={exchanges.at(-1)?.status === "streaming"}
      onBrowse={(step) => setBack(Math.max(0, Math.min(exchanges.length - 1, back - step)))}
      onAsk={(question) => {
        setBack(0);
        props.onAsk(question);
      }}
    />
  );
}

interface PageProps extends BtwPanelProps {
  exchange: SideExchange;
  /** Where the answer stands among several. */
  place: string;
  /** Whether an answer is on its way, on this page or another. */
  busy: boolean;
  onBrowse: (step: number) => void;
}

function AnswerPage({ exchange, place, busy, ...props }: PageProps): ReactNode {
  const host = useHost();
  const activity = useStore(props.activity);
  const [typing, setTyping] = useState(false);
  const [notice, setNotice] = useState("");
  const streaming = exchange.status === "streaming";
  const answer = streaming ? "" : exchange.answer;
  const code = useMemo(() => host.codeBlocks(answer).slice(0, DIGITS.length), [host, answer]);
  const copy = (what: string, text: string): void =>
    void props.onCopy(text).then(
      () => setNotice(`Copied ${what}`),
      (error: unknown) => setNotice(`Not copied: ${errorText(error)}`),
    );

  const actions = [
    { key: "f", label: "follow-up", offered: !busy, run: () => setTyping(true) },
    {
      key: "r",
      label: exchange.reads ? "retry" : "retry with files",
      offered: !busy && (!exchange.reads || exchange.status === "failed"),
      run: () => props.onAsk({ text: exchange.question, read: true, follows: exchange.follows }),
    },
    { key: "m", label: "to main", offered: !busy && answer, run: () => props.onClose({ handOver: exchange }) },
    { key: "c", label: "copy", offered: answer, run: () => copy("the answer", answer) },
  ] as const;
  const offered = actions.filter((action) => action.offered);

  const hint = useHints();
  const hints: Hint[] = typing ? [hint.confirm("ask")] : offered.map(({ key, label }) => [key, label]);
  if (!typing && code.length > 0) hints.push([code.length > 1 ? `1-${code.length}` : "1", "copy code"]);
  if (!typing && place) hints.push(["←→", "answers"]);
  hints.push(hint.cancel("close"), hint.move("scroll"));
  const body = usePanelBody(hints);
  const height = Math.max(1, Math.min(MOST_ROWS, body.rows - (typing ? 2 : 1)));
  const lines = useMemo(() => exchangeLines(host, exchange, body.columns, true), [host, exchange, body.columns]);
  const { visible, position } = useScroll(lines, height);

  useKeys((data) => {
    if (typing) return;
    setNotice("");
    const digit = DIGITS.findIndex((key) => host.isKey(data, key));
    const block = code[digit];
    if (host.isAction(data, "tui.select.cancel")) props.onClose({});
    else if (host.isKey(data, "left")) props.onBrowse(-1);
    else if (host.isKey(data, "right")) props.onBrowse(1);
    else if (block !== undefined) copy(`code block ${digit + 1}`, block);
    else offered.find(({ key }) => host.isKey(data, key) || host.isKey(data, `shift+${key}`))?.run();
  });

  return (
    <Panel
      title={["btw", place].filter(Boolean).join(" · ")}
      note={[streaming && "answering", position].filter(Boolean).join(" · ")}
      hints={position ? hints : hints.slice(0, -1)}
    >
      <Lines lines={visible} />
      {typing && (
        <FollowUp
          columns={body.columns}
          onSubmit={(text) => {
            setTyping(false);
            props.onDraft("");
            if (text) props.onAsk({ text, read: exchange.reads !== undefined, follows: exchange });
          }}
          onChange={props.onDraft}
          onCancel={() => props.onClose({})}
        />
      )}
      <Line>
        <Span tone={notice ? "accent" : activity ? "success" : "dim"}>{notice || (activity ? "● " : "○ ")}</Span>
        {!notice && <Span tone="dim">main: {activity ?? "idle"}</Span>}
      </Line>
    </Panel>
  );
}

function FollowUp(props: {
  columns: number;
  onSubmit: (question: string) => void;
  onChange: (draft: string) => void;
  onCancel: () => void;
}): ReactNode {
  const { isAction } = useHost();
  const field = useTextField();
  const scrolls = useStep(1);
  useKeys((data) => {
    if (isAction(data, "tui.select.confirm")) props.onSubmit(field.value.trim());
    else if (isAction(data, "tui.select.cancel")) props.onCancel();
    else if (!scrolls(data)) {
      field.handle(data);
      props.onChange(field.editor.value().trim());
    }
  });
  return <TextInput field={field} columns={props.columns} placeholder="follow-up question" />;
}
