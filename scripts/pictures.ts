// Redraws the pictures in docs/pictures from real screens of the demo's tour.
import { mkdirSync, writeFileSync } from "node:fs";
import { playTour } from "../demo/tour.ts";
import { createDemoWorkspace } from "../demo/workspace.ts";
import { terminalSvg } from "./terminal-svg.ts";

const PICTURES = ["goals", "goal-log", "follow-up", "qq", "scout", "goal"];
const size = { columns: 84, rows: 30 };

const workspace = await createDemoWorkspace();
try {
  mkdirSync("docs/pictures", { recursive: true });
  await playTour(
    workspace,
    async ({ name }, terminal) => {
      if (!PICTURES.includes(name)) return;
      writeFileSync(`docs/pictures/${name}.svg`, await terminalSvg(await terminal.screen(true), size.columns));
    },
    size,
  );
} finally {
  await workspace.close();
}
