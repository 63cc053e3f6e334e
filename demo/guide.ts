// A small Pi extension that keeps the demo's instructions on screen.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { LINES } from "./lines.ts";

export default function guide(pi: ExtensionAPI): void {
  pi.on("session_start", (_event, { ui }) => {
    const lines = [
      ui.theme.fg("warning", "Demo: the model is scripted, and the project is a temporary copy. Type these:"),
      ...Object.values(LINES).map((line, index) => ui.theme.fg("muted", `${index + 1}. `) + line),
      ui.theme.fg("muted", "Also: /scout  /goal  /escalate set  /oracle Why?  /btw Why cents?  /sidekicks  /quit"),
    ];
    ui.setWidget("demo", lines, { placement: "belowEditor" });
  });
}
