import { visibleWidth } from "@earendil-works/pi-tui";
import { expect, test } from "vitest";
import { LIMITS } from "../../../src/engine/escalate/policy.ts";
import { createStore } from "../../../src/engine/store.ts";
import { OracleProgress } from "../../../src/ui/escalate/oracle-progress.tsx";
import { ReportCard } from "../../../src/ui/escalate/report-card.tsx";
import { bridgeView, HARD_TEXT, renderView } from "../../support/views.tsx";
import { samples } from "./samples.tsx";

const progress = (counters) => ({
  model: "acme/deep-thinker",
  startedAt: Date.now() - 125_000,
  limits: LIMITS,
  counters: createStore(counters),
});

test("progress shows the model, both counts, the time and the cost, and follows them", async () => {
  const props = progress({ requests: 1, tools: 0, cost: 0 });
  const { text } = renderView(<OracleProgress {...props} />);
  expect(text()).toMatch(
    /^ ● Oracle acme\/deep-thinker · requests 1\/12 · tools 0\/24 · 2m\d\ds · \$0.00 +\/oracle cancel$/,
  );
  const first = /2m\d\ds/.exec(text())![0];
  props.counters.set({ requests: 3, tools: 7, cost: 0.42 });
  await expect.poll(text).toMatch(/3\/12 · tools 7\/24 .* \$0.42/);
  await expect.poll(text).not.toContain(first);
});

test("progress is one row that keeps every figure from 30 columns up", () => {
  const view = bridgeView(OracleProgress, progress({ requests: 12, tools: 24, cost: 12.5 }));
  for (let width = 30; width <= 100; width++)
    expect(view.text(width)).toMatch(/^.*12\/12.*24\/24.*2m\d\ds.*\$12.50.*$/);
  expect(view.text(40)).toContain("deep-thinker");
});

test("a report is drawn as Markdown, under its model and question, and says when it was cut short", () => {
  const card = { model: "acme/deep", question: "Why?", answer: "## Cause\n\nA **race** in `a.ts:3`.", truncated: true };
  const lines = renderView(<ReportCard {...card} />)
    .text()
    .split("\n");
  expect(lines[0]).toMatch(/Oracle \(cut short\) ─+ acme\/deep/);
  expect(lines.slice(1, -1).map((line) => line.trim())).toEqual(["> Why?", "", "Cause", "", "A race in a.ts:3."]);
});

test("a narrow report loses no word", () => {
  const words = Array.from({ length: 200 }, (_, index) => `w${index}`);
  const view = bridgeView(ReportCard, { model: "m", answer: words.join(" "), truncated: false }, { rows: 14 });
  expect(view.text(30).match(/w\d+/g)).toEqual(words);
});

test.each(samples(`${HARD_TEXT} \x1b[2J\x1b]0;title\x07`))("%s fits, and passes on no escape", (_name, View, props) => {
  const view = bridgeView(View, props);
  for (const width of [1, 2, 3, 7, 18, 19, 30, 41, 93]) {
    for (const line of view.lines(width)) {
      expect(visibleWidth(line)).toBeLessThanOrEqual(width);
      expect(line).not.toMatch(/\x1b\[2J|\x1b\]0;|could not draw/);
    }
  }
});
