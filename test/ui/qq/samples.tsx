import { createStore } from "../../../src/base/store.ts";
import { BtwCard } from "../../../src/ui/qq/btw-card.tsx";
import { BtwPanel } from "../../../src/ui/qq/btw-panel.tsx";
import { ThreadFooter } from "../../../src/ui/qq/thread-footer.tsx";
import { ThreadTitle } from "../../../src/ui/qq/thread-title.tsx";

export const statusIn = (phase, depth = 0) => ({ phase, depth, readOnly: false, facts: ["thread", "no tools"] });

export const panelProps = (exchanges, activity?: string) => ({
  exchanges: createStore(exchanges),
  activity: createStore(activity),
  onAsk: () => {},
  onDraft: () => {},
  onCopy: async () => {},
  onClose: () => {},
});

export const samples = (text: string) => {
  const markdown = `# ${text}\n\n- ${text}\n\n\`\`\`\n${text}\n\`\`\`\n\n| a | b |\n|-|-|\n| ${text} | c |`;
  const answered = { question: text, answer: markdown, status: "answered" };
  return [
    ["btw waiting", BtwPanel, panelProps([{ question: text, answer: "", status: "streaming" }], `running ${text}`)],
    ["btw answered", BtwPanel, panelProps([answered])],
    [
      "btw reading",
      BtwPanel,
      panelProps([answered, { ...answered, reads: Array(6).fill(`reading ${text}`) }], "thinking"),
    ],
    ["qq title, countdown", ThreadTitle, { status: { ...statusIn("choosing"), secondsLeft: 103 } }],
    ["btw handed over", BtwCard, { exchanges: [answered, answered] }],
    ["btw failed", BtwPanel, panelProps([answered, { question: text, answer: text, status: "failed", reason: text }])],
    ...["queued", "asking", "choosing", "open", "parked"].flatMap((phase) => [
      [`qq title, ${phase}`, ThreadTitle, { status: statusIn(phase, 12) }],
      [`qq footer, ${phase}`, ThreadFooter, { status: statusIn(phase, 12) }],
    ]),
  ];
};
