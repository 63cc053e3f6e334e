import { LIMITS } from "../../../src/engine/escalate/policy.ts";
import { createStore } from "../../../src/engine/store.ts";
import { OracleProgress } from "../../../src/ui/escalate/oracle-progress.tsx";
import { ReportCard } from "../../../src/ui/escalate/report-card.tsx";

const progress = (model, requests, tools, cost, seconds) => ({
  model,
  startedAt: Date.now() - seconds * 1000,
  limits: LIMITS,
  counters: createStore({ requests, tools, cost }),
});

export const samples = (text: string) => [
  ["oracle starting", OracleProgress, progress(text, 1, 0, 0, 0)],
  ["oracle at its limits", OracleProgress, progress(`provider/${text}`, 12, 24, 12.5, 845)],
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
