import { ORACLE } from "../../../src/engine/escalate/investigation/policy.ts";
import { createStore } from "../../../src/base/store.ts";
import { ConsultationsPanel } from "../../../src/ui/escalate/consultations-panel.tsx";
import { OracleProgress } from "../../../src/ui/escalate/oracle-progress.tsx";
import { ReportCard } from "../../../src/ui/escalate/report-card.tsx";

export const progress = (seconds: number, ...rows) => ({
  startedAt: Date.now() - seconds * 1000,
  limits: ORACLE,
  rows: createStore(rows),
});

export const review = (text: string) => ({
  model: "acme/deep-thinker",
  question: "Review these changes.",
  answer:
    "The discount is applied twice, at `src/cart.ts:12` and `src/cart.ts:30`. The rate comes from `src/tax.ts:7`.\n\n[Citation check. No such file or line: `src/tax.ts:7`.]",
  truncated: false,
  work: { cost: 0.31, ms: 72_000, filesRead: 4, citations: 3, citationsHeld: 2 },
  diff: { base: "main", files: 3, untracked: [text], omitted: ["package-lock.json"], omittedCount: 2 },
});

export const panel = (text: string) => ({
  reports: [
    review(text),
    {
      model: "acme/deep",
      question: `Can two callers of ${text} collide?`,
      answer: "No, the lock covers both.",
      truncated: false,
    },
  ],
  models: ["acme/deep", "acme/other"].map((id) => ({ id, name: id, levels: ["off"] })),
  hasFindings: () => true,
  copy: async () => "copied",
  onTyping: () => {},
  onDone: () => {},
});

export const samples = (text: string) => [
  ["oracle starting", OracleProgress, progress(0, { model: text, requests: 1, tools: 0, cost: 0, activity: "" })],
  [
    "two oracles at work",
    OracleProgress,
    progress(
      845,
      { model: `provider/${text}`, requests: 12, tools: 24, cost: 12.5, activity: `reading src/${text}` },
      { model: "acme/deep-thinker", requests: 3, tools: 7, cost: 0.42, activity: "reading src/cart.ts" },
    ),
  ],
  ["oracle review of a diff", ReportCard, review(text)],
  ["oracle consultations", ConsultationsPanel, panel(text)],
  ["oracle report", ReportCard, { model: text, answer: text, truncated: false }],
  [
    "oracle report with a question, cut short",
    ReportCard,
    {
      model: text,
      question: `${text}\n`.repeat(5),
      answer: `# ${text}\n\n- ${text}\n\n\`\`\`\n${text}\n\`\`\`\n\n| a | b |\n|---|---|\n| ${text} | 1 |`,
      truncated: true,
    },
  ],
];
