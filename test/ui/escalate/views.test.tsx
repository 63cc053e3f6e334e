import { visibleWidth } from "@earendil-works/pi-tui";
import { expect, test, vi } from "vitest";
import { ConsultationsPanel } from "../../../src/ui/escalate/consultations-panel.tsx";
import { OracleProgress } from "../../../src/ui/escalate/oracle-progress.tsx";
import { ReportCard } from "../../../src/ui/escalate/report-card.tsx";
import { bridgeView, HARD_TEXT, KEY, renderView } from "../../support/views.tsx";
import { panel, progress, review, samples } from "./samples.tsx";

const row = { model: "acme/deep-thinker", requests: 3, tools: 7, cost: 0.42, activity: "reading src/shop/cart.ts" };

test("progress shows the model, both counts, the time, the cost and the file, and follows them", async () => {
  const props = progress(125, { ...row, requests: 1, activity: "" });
  const view = bridgeView(OracleProgress, props);
  expect(view.text(130)).toMatch(
    /^● Oracle acme\/deep-thinker · requests 1\/12 · tools 7\/24 · 2m\d\ds · \$0.42 · thinking +\/oracle cancel$/,
  );
  props.rows.set([row, { ...row, model: "acme/other" }]);
  await expect.poll(() => view.text(130)).toMatch(/3\/12.*reading src\/shop\/cart.ts\n.*acme\/other.*cancel$/);
});

test("narrow progress is one row that keeps the time, the file and the way out", () => {
  const view = bridgeView(OracleProgress, progress(125, row));
  for (let width = 38; width <= 130; width++) expect(view.text(width)).toMatch(/^.*2m\d\ds.*cart.ts +\/oracle cancel$/);
  expect(view.text(80)).toMatch(/Oracle deep-thinker · req 3\/12 · 2m\d\ds · \$0.42/);
});

test("from 80 columns on, figures give way before a long file name or the cause of a wait", () => {
  for (const activity of ["reading checkout-session.test.ts", "waiting to retry (overloaded)"]) {
    const view = bridgeView(OracleProgress, progress(125, { ...row, activity }));
    for (let width = 80; width <= 130; width++) expect(view.text(width)).toContain(activity.replace("reading ", ""));
  }
});

test("a card ends with the failed citations, the diff that was sent, and what the work took", () => {
  const lines = renderView(<ReportCard {...review("a.ts")} />)
    .text()
    .split("\n")
    .map((line) => line.trim());
  expect(lines.slice(-5, -1)).toEqual([
    "✗ No such file or line: src/tax.ts:7.",
    "Diff: 3 files, since main. Untracked: a.ts",
    "Only named: package-lock.json and 1 more",
    "$0.31 · 1m12s · 4 files read · 2 of 3 citations held",
  ]);
  expect(lines.join()).not.toContain("Citation check");
});

test("a review has a title in place of our prompt, and narrow figures break between facts", () => {
  const text = bridgeView(ReportCard, { ...review("a.ts"), review: true }).text(40);
  expect(text).toMatch(/Oracle review.*4 files read *\n 2 of 3 citations held/s);
  expect(text).not.toContain("> ");
});

test("a card from /escalate does not repeat the request", () => {
  expect(renderView(<ReportCard {...review("a.ts")} escalated />).text()).not.toContain("> ");
});

test("the panel's keys read a consultation, copy it, follow it up and get a second opinion", async () => {
  const [copy, onDone, onTyping] = [vi.fn(async () => "copied"), vi.fn(), vi.fn()];
  const view = bridgeView(ConsultationsPanel, { ...panel("a.ts"), copy, onDone, onTyping });
  const press = async (key: string, shown: string | RegExp) => {
    view.component.handleInput(key);
    await expect.poll(() => view.text(80)).toMatch(shown);
  };
  await press(KEY.down, /→ Can two callers/);
  await press(KEY.enter, "No, the lock");
  await press("c", "copied");
  expect(copy).toHaveBeenCalledWith("No, the lock covers both.");
  await press("f", "Follow up");
  await press("fcs?", "> fcs?");
  expect(onTyping).toHaveBeenLastCalledWith(true);
  await press(KEY.enter, "Follow up");
  await press(KEY.escape, /→ Can two callers/);
  await press("s", "→ acme/other");
  await press(KEY.enter, "Second opinion");
  await press(KEY.escape, "Oracle consultations");
  await press(KEY.escape, "Oracle consultations");
  expect(onDone.mock.calls).toEqual([
    [{ kind: "follow-up", index: 1, question: "fcs?" }],
    [{ kind: "second opinion", index: 1, model: "acme/other" }],
    [],
  ]);
});

test("x fixes and r rechecks a review with findings, and no other report", async () => {
  const [props, onDone] = [panel("a.ts"), vi.fn()];
  const view = bridgeView(ConsultationsPanel, { ...props, hasFindings: (one) => one === props.reports[0], onDone });
  await expect.poll(() => view.text(100)).toMatch(/x fix.*r recheck/);
  for (const key of ["x", "r", KEY.down]) view.component.handleInput(key);
  await expect.poll(() => view.text(100)).toMatch(/→ Can two callers/);
  view.component.handleInput("x");
  expect(onDone.mock.calls).toEqual([[{ kind: "fix", index: 0 }], [{ kind: "recheck", index: 0 }]]);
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
