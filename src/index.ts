import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerEscalate } from "./commands/escalate/register.ts";
import { registerGoal } from "./commands/goal/register.ts";
import { registerQq } from "./commands/qq/register.ts";
import { registerScout } from "./commands/scout/register.ts";

export default async function sidekicks(pi: ExtensionAPI): Promise<void> {
  const advice = obstacle(pi);
  if (advice) {
    pi.on("session_start", async (_event, ctx) => (await import("./host/output.ts")).say(ctx, advice, "error"));
    return;
  }
  const suiteFor = (await import("#session")).createSuite(pi, {
    cards: () => import("./host/cards.ts"),
    overview: () => import("./commands/overview/show.ts"),
    printMode: () => import("./host/print-mode.ts"),
  });
  const auditor = registerEscalate(suiteFor("escalate"));
  registerQq(suiteFor("qq"));
  registerGoal(suiteFor("goal"), auditor);
  registerScout(suiteFor("scout"));
}

/** Why the suite cannot run. Pi itself still starts. */
function obstacle(pi: ExtensionAPI): string | undefined {
  const folder = new URL("..", import.meta.url);
  if (!existsSync(new URL("dist/session.js", folder))) {
    return `pi-sidekicks is not set up: run "npm install" in ${fileURLToPath(folder)}, then restart Pi.`;
  }
  const missing = ["getSettings", "registerEntryRenderer", "registerMarkdownTransformer"].find((name) => !(name in pi));
  return missing && `pi-sidekicks is off, because this Pi has no ${missing}(). Update Pi, on Node 22.19 or later.`;
}
