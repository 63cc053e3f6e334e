import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerEscalate } from "./commands/escalate/register.ts";
import { registerGoal } from "./commands/goal/register.ts";
import { registerQq } from "./commands/qq/register.ts";
import { registerScout } from "./commands/scout/register.ts";
import { createSuite, say } from "./commands/suite.ts";

export default function sidekicks(pi: ExtensionAPI): void {
  if (!existsSync(new URL("../dist/ui.js", import.meta.url))) {
    const folder = fileURLToPath(new URL("..", import.meta.url));
    pi.on("session_start", (_event, ctx) => {
      say(ctx, `pi-sidekicks is not set up: run "npm install" in ${folder}, then restart Pi.`, "error");
    });
    return;
  }
  const suiteFor = createSuite(pi);
  const auditor = registerEscalate(suiteFor("escalate"));
  registerQq(suiteFor("qq"));
  registerGoal(suiteFor("goal"), auditor);
  registerScout(suiteFor("scout"));
}
