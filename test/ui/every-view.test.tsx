import { CURSOR_MARKER, stripTerminalSequences, visibleWidth } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import * as bundle from "../../dist/ui.js";
import { views } from "../../src/ui/index.ts";
import { bridgeView } from "../support/views.tsx";
import { samples as escalate } from "./escalate/samples.tsx";
import { samples as goal } from "./goal/samples.tsx";
import { samples as qq } from "./qq/samples.tsx";
import { samples as scout } from "./scout/samples.tsx";

const shared = (text) => [
  [
    "picker",
    views.ModelPicker,
    {
      subject: text,
      models: [{ id: text, name: text, contextWindow: 1e6, price: { input: 1, output: 2 }, levels: ["off"] }],
      current: { model: text, level: "off" },
      onDone: () => {},
    },
  ],
  [
    "overview",
    views.OverviewPanel,
    {
      overview: {
        systems: [
          {
            name: "goal",
            enabled: true,
            state: text,
            spent: { tokens: 12_000, cost: 1.5 },
            spentIn: "this goal",
            commands: ["/goal"],
            opens: "open",
          },
        ],
        findings: [
          { problem: text, fix: text },
          { problem: text, fix: text, optional: true },
        ],
      },
      onDone: () => {},
    },
  ],
  [
    "cost",
    views.CostPanel,
    {
      report: {
        summary: text,
        tables: [{ heading: text, rows: [120, 0.004, 0].map((cost) => ({ label: text, cost, tokens: 950 })) }],
      },
      onClose: () => {},
    },
  ],
  [
    "help",
    views.HelpPanel,
    {
      title: text,
      sections: [
        {
          heading: text,
          rows: [
            [text, text],
            ["a", text],
          ],
        },
      ],
      onClose: () => {},
    },
  ],
];
const samples = (text) => [shared, escalate, qq, goal, scout].flatMap((group) => group(text));

/** Mounts a view from the bundle that ships, in which parts of Ink are replaced. */
function shipped(View, props) {
  const name = Object.keys(views).find((key) => views[key] === View)!;
  return bridgeView(bundle.views[name], props, { mountWith: bundle.mount });
}

const FAMILY = "👨‍👩‍👧‍👦";
const PIECES = ["word ", "한국어", "中文", "かな", FAMILY, "🇯🇵", "ทำงาน", "नमस्ते", "e\u0301", "\t", "\n", "\r", "**"];
const ESCAPES = ["\x1b[2J", "\x1b]0;title\x07", "\x1b[5;53m", "\x9b2J", "\x1b", "\x08", "\u202e", CURSOR_MARKER];
const foreignText = fc
  .array(fc.constantFrom(...PIECES, ...ESCAPES), { minLength: 1, maxLength: 40, size: "max" })
  .map((pieces) => pieces.join(""));

function expectFit(lines: string[], width: number) {
  for (const line of lines) {
    expect(visibleWidth(line), JSON.stringify(line)).toBeLessThanOrEqual(width);
    // What is left after our own colours and cursor marks is plain, whole text.
    const text = line.replace(/\x1b\[(?!5[;m])[\d;]*m|\x1b_pi:\/?f?c\x07/g, "");
    expect(text).not.toMatch(/[\p{Cc}\u202e]|\p{Cs}/u);
    expect(text.replaceAll(FAMILY, "")).not.toContain("\u200d");
  }
  expect(lines.join("").split(CURSOR_MARKER).length).toBeLessThanOrEqual(2);
}

test("every view has a sample", () => {
  expect(new Set(samples("text").map(([, View]) => View))).toEqual(new Set(Object.values(views)));
});

test.each(samples("text").map(([name], index) => [name, index]))(
  "%s fits any width, with any text",
  async (_name, index) => {
    const widths = fc.array(fc.oneof(fc.integer({ min: 1, max: 24 }), fc.integer({ min: 1, max: 120 })), {
      minLength: 4,
      maxLength: 4,
    });
    const fits = fc.property(foreignText, widths, (text, sizes) => {
      const [, View, props] = samples(text)[index];
      const view = shipped(View, props);
      for (const width of sizes) {
        expectFit(view.lines(width), width);
        view.press(`\x1b[200~${text}\x1b[201~`);
      }
      expect(view.text(120)).not.toContain("could not draw");
      view.component.dispose();
    });
    await fc.assert(fits, { seed: 22 + index, numRuns: 6 });
  },
);

test("a panel's rules span the width beside cut kana, at odd and even widths", () => {
  for (const [name, View, props] of samples("かなかなかなかなかなかなかなかな")) {
    const view = shipped(View, props);
    for (let width = 18; width <= 22; width++) {
      const rules = view
        .lines(width)
        .map(stripTerminalSequences)
        .filter((line) => line.startsWith("─"));
      expect(rules.map(visibleWidth), `${name} at ${width}`).toEqual(rules.map(() => width));
    }
  }
});

test("the bundle draws what stock Ink draws", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  for (const [name, View, props] of samples("plain words, 中文 and more of them than a narrow row has room for")) {
    const [ours, stock] = [shipped(View, props), bridgeView(View, props)];
    const rows = (view, width) => view.text(width).replace(/ +$/gm, "");
    for (const width of [30, 100]) expect(rows(ours, width), `${name} at ${width}`).toBe(rows(stock, width));
  }
});
