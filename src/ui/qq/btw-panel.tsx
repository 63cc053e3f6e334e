import { type ReactNode, useMemo, useState } from "react";
import type { Exchange } from "../../engine/qq/btw/chat.ts";
import type { Store } from "../../engine/store.ts";
import { errorText } from "../../text/plain.ts";
import { useKeys, useScroll, useStep, useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { TextInput, useTextField } from "../kit/text-input.tsx";
import { Line, Lines, Span } from "../kit/text.tsx";
import { exchangeLines } from "./btw-card.tsx";

interface Props {
  exchanges: Store<readonly Exchange[]>;
  /** What the main agent is doing. Nothing while it is idle. */
  activity: Store<string | undefined>;
  onAsk: (question: string) => void;
  onCopy: (text: string) => Promise<void>;
  /** `draft` is a follow-up that was typed and not asked. */
  onClose: (ending: { handOver: boolean; draft: string }) => void;
}

/** A taller panel would hide all of the main agent's work. */
const MOST_ROWS = 16;

export function BtwPanel(props: Props): ReactNode {
  const host = useHost();
  const exchanges = useStore(props.exchanges);
  const activity = useStore(props.activity);
  const [typing, setTyping] = useState(false);
  const [notice, setNotice] = useState("");
  const streaming = exchanges.at(-1)?.status === "streaming";
  const answer = exchanges.findLast((exchange) => exchange.answer)?.answer;

  const hint = useHints();
  const actions: Hint[] = typing ? [hint.confirm("ask")] : streaming ? [] : [["f", "follow-up"]];
  if (answer && !typing && !streaming) actions.push(["m", "to main"], ["c", "copy"]);
  const hints = [...actions, hint.cancel("close"), hint.move("scroll")];
  const body = usePanelBody(hints);
  const height = Math.max(1, Math.min(MOST_ROWS, body.rows - (typing ? 2 : 1)));
  const lines = useMemo(() => exchangeLines(host, exchanges, body.columns), [host, exchanges, body.columns]);
  const { visible, position } = useScroll(lines, height, true);

  useKeys((data) => {
    if (typing) return;
    const pressed = (letter: "f" | "m" | "c"): boolean =>
      !streaming && (host.isKey(data, letter) || host.isKey(data, `shift+${letter}`));
    setNotice("");
    if (host.isAction(data, "tui.select.cancel")) props.onClose({ handOver: false, draft: "" });
    else if (pressed("f")) setTyping(true);
    else if (answer && pressed("m")) props.onClose({ handOver: true, draft: "" });
    else if (answer && pressed("c")) {
      props.onCopy(answer).then(
        () => setNotice("Copied the answer"),
        (error: unknown) => setNotice(`Not copied: ${errorText(error)}`),
      );
    }
  });

  return (
    <Panel
      title="btw"
      note={[streaming && "answering", position].filter(Boolean).join(" · ")}
      hints={position ? hints : hints.slice(0, -1)}
    >
      <Lines lines={visible} />
      {typing && (
        <FollowUp
          columns={body.columns}
          onSubmit={(question) => {
            setTyping(false);
            if (question) props.onAsk(question);
          }}
          onCancel={(draft) => props.onClose({ handOver: false, draft })}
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
  onCancel: (draft: string) => void;
}): ReactNode {
  const { isAction } = useHost();
  const field = useTextField();
  const scrolls = useStep(1);
  useKeys((data) => {
    if (isAction(data, "tui.select.confirm")) props.onSubmit(field.value.trim());
    else if (isAction(data, "tui.select.cancel")) props.onCancel(field.value.trim());
    else if (!scrolls(data)) field.handle(data);
  });
  return <TextInput field={field} columns={props.columns} placeholder="follow-up question" />;
}
