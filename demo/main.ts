// npm run demo: the real Pi with the suite, on a scripted model. Without a terminal it plays the tour itself.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { piArguments } from "../test/support/pi-process.ts";
import { playTour } from "./tour.ts";
import { createDemoWorkspace } from "./workspace.ts";

const workspace = await createDemoWorkspace();
try {
  if (process.stdin.isTTY && process.stdout.isTTY) {
    const terminalEnv = Object.entries(process.env).filter(([name]) => /^(TERM|COLORTERM|TMUX)/.test(name));
    const pi = spawn(process.execPath, piArguments(["-e", fileURLToPath(new URL("guide.ts", import.meta.url))]), {
      cwd: workspace.cwd,
      env: { ...Object.fromEntries(terminalEnv), ...workspace.env },
      stdio: "inherit",
    });
    const [code] = await once(pi, "exit");
    console.log("The demo is over. Its copy of the project and its session are deleted.");
    process.exitCode = code ?? 1;
  } else {
    // A reader that stops early, such as `head`, must not cut the clean-up short.
    process.stdout.on("error", () => {});
    console.log("A tour of pi-sidekicks in the real Pi. The model is scripted.");
    await playTour(workspace, async ({ caption }, terminal) => {
      const screen = (await terminal.screen()).replace(/^\s*\n/, "").trimEnd();
      console.log(`\n=== ${caption} ===\n\n${screen.replace(/\n{3,}/g, "\n\n")}`);
    });
    console.log("\nEvery step worked.");
  }
} finally {
  await workspace.close();
}
