// A small Pi extension that keeps the demo's instructions on screen.
import type { ExtensionAPI, Theme } from "@earendil-works/pi-coding-agent";
import { wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { LINES } from "./lines.ts";

const STEPS = Object.values(LINES);
const ALSO = "Also: /sidekicks  /scout  /goal  /goals  /goal log  /oracle  /btw Why cents?  /quit";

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
  pi.on("session_start", (_event, { ui }) => {
    // Commands raise no event, so the guide looks at the editor before each key.
    ui.onTerminalInput(() => void (next = Math.max(next, STEPS.indexOf(ui.getEditorText().trim()) + 1)));
    ui.setWidget(
      "demo",
      ({ terminal }) => ({
        render: (width) => {
          const lines = panelOpen ? [] : (width >= 70 && terminal.rows >= 30 ? whole : brief)(ui.theme);
          return lines.flatMap((line) => wrapTextWithAnsi(line, width));
        },
        invalidate: () => {},
      }),
      { placement: "belowEditor" },
    );
  });
}
