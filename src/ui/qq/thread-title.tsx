import type { ReactNode } from "react";
import type { ThreadStatus } from "../../engine/qq/thread/status.ts";
import { useHost } from "../kit/host.ts";
import { type Hint, Hints } from "../kit/panel.tsx";
import { Line, Span } from "../kit/text.tsx";

type Wording = readonly [name: string, ...hints: Hint[]];

/** The editor's top border while there is a side thread. It shows the longest wording that fits. */
export function ThreadTitle({ status }: { status: ThreadStatus }): ReactNode {
  const { columns, keyName, measure } = useHost();
  const widthOf = ([name, ...hints]: Wording): number =>
    measure(`─ ${[name, ...hints.map((hint) => hint.join(" "))].filter(Boolean).join("  ")} ─`);
  const wording = wordings(status, keyName("app.interrupt") || "esc").find((each) => widthOf(each) <= columns);
  if (!wording)
    return (
      <Line>
        <Span tone="borderAccent">{"─".repeat(columns)}</Span>
      </Line>
    );
  const [name, ...hints] = wording;
  return (
    <Line>
      <Span tone="borderAccent">─ </Span>
      <Span tone="accent" bold>
        {name}
        {name && hints.length > 0 && "  "}
      </Span>
      <Hints hints={hints} />
      <Span tone="borderAccent"> {"─".repeat(columns - widthOf(wording) + 1)}</Span>
    </Line>
  );
}

function wordings({ phase, depth, readOnly, secondsLeft }: ThreadStatus, escape: string): Wording[] {
  const long = depth > 0 ? `qq side thread · depth ${depth}` : "qq side thread";
  const short = depth > 0 ? `qq ${depth}` : "qq";
  switch (phase) {
    case "queued":
      return [
        ["qq question queued", [escape, "take it back"], ["/btw", "answers at once"]],
        ["qq question queued", [escape, "take it back"]],
        ["qq queued", [escape, "cancel"]],
        ["qq queued"],
      ];
    case "asking":
      return [[long, [escape, "stop"]], [short, [escape, "stop"]], [short]];
    case "choosing":
      if (secondsLeft !== undefined) return countdownWordings(secondsLeft);
      return [
        ["qq side answer", ["f", "follow-up"], ["m", "merge"], ["any other key", "dismiss"]],
        ["qq", ["f", "follow-up"], ["m", "merge"], ["other", "dismiss"]],
        ["", ["f", "follow-up"], ["m", "merge"], ["other", "dismiss"]],
        ["", ["f", "ask"], ["m", "keep"], ["else", "drop"]],
        ["f/m/any"],
      ];
    case "parked":
      return [
        [long, ["/nvm", "delete"], ["/qq", "continue"], ["a message", "keeps it"]],
        [short, ["/nvm", "delete"]],
        [short],
      ];
    case "open": {
      const toggle: Hint = ["/ro", readOnly ? "no tools" : "read-only"];
      return [
        [long, toggle, ["/sub", "sub-thread"], ["/merge", "to main"], ["/nvm", "back"]],
        [`${long} · /ro /sub`, ["/merge", "keep"], ["/nvm", "delete"]],
        [short, ["/merge", "keep"], ["/nvm", "delete"]],
        [`${short} /merge /nvm`],
        [short],
      ];
    }
  }
}

function countdownWordings(seconds: number): Wording[] {
  const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return [
    [
      `qq answer closes and work goes on in ${time}`,
      ["f", "follow-up"],
      ["m", "merge"],
      ["any other key", "stop the countdown"],
    ],
    [`qq closes in ${time}`, ["f", "follow-up"], ["m", "merge"], ["any other key", "stop countdown"]],
    [`qq closes in ${time}`, ["any key", "keep open"]],
    [time, ["any key", "keep open"]],
    [time],
  ];
}
