// A small Pi extension that keeps the demo's instructions on screen.
import type { ExtensionAPI, Theme } from "@earendil-works/pi-coding-agent";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { LINES } from "./lines.ts";

const STEPS = Object.values(LINES);
const ALSO = "Also: /scout  /goal  /escalate set  /oracle Why?  /btw Why cents?  /sidekicks  /quit";

export default function guide(pi: ExtensionAPI): void {
  let next = 0;
  let panelOpen = false;
  const step = (theme: Theme, index: number): string => theme.fg("muted", `${index + 1}. `) + STEPS[index];
  const whole = (theme: Theme): string[] => [
    theme.fg("warning", "Demo: the model is scripted, and the project is a temporary copy. Type these:"),
    ...STEPS.map((_line, index) => step(theme, index)),
    theme.fg("muted", ALSO),
  ];
  const brief = (theme: Theme): string[] => [
    theme.fg("warning", "Scripted demo. Type: ") + (next < STEPS.length ? step(theme, next) : "/sidekicks or /quit"),
  ];

  pi.on("ui_prompt_start", () => void (panelOpen = true));
  pi.on("ui_prompt_end", () => void (panelOpen = false));
  pi.on("input", ({ text }) => {
    next = Math.max(next, STEPS.findIndex((line) => text.includes(line.slice(-15))) + 1);
  });
  pi.on("session_start", (_event, { ui }) => {
    ui.setWidget(
      "demo",
      ({ terminal }) => ({
        render: (width) => {
          const lines = panelOpen ? [] : (width >= 70 && terminal.rows >= 24 ? whole : brief)(ui.theme);
          return lines.flatMap((line) => wrapTextWithAnsi(line, width));
        },
        invalidate: () => {},
      }),
      { placement: "belowEditor" },
    );
  });
}
