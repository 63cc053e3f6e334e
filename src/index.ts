import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerEscalate } from "./commands/escalate/register.ts";
import { registerGoal } from "./commands/goal/register.ts";
import { registerQq } from "./commands/qq/register.ts";
import { registerScout } from "./commands/scout/register.ts";
import type { Clock } from "./base/clock.ts";

const folder = fileURLToPath(new URL("..", import.meta.url));

/** Pi passes no clock. */
export default async function sidekicks(pi: ExtensionAPI, clock?: Clock): Promise<void> {
  const advice = await obstacle(pi);
  if (advice) {
    pi.on("session_start", async (_event, ctx) => (await import("./host/screen/output.ts")).say(ctx, advice, "error"));
    return;
  }
  const loaders = {
    cards: () => import("./host/screen/cards.ts"),
    command: () => import("./commands/overview/sidekicks.ts"),
    printMode: () => import("./host/session/print-mode.ts"),
    ui: () => import("#ui"),
  };
  const suiteFor = (await import("#session")).createSuite(pi, loaders, clock);
  const auditor = registerEscalate(suiteFor("escalate"), () => goals);
  registerQq(suiteFor("qq"));
  const goals = registerGoal(suiteFor("goal"), auditor);
  registerScout(suiteFor("scout"));
}

/** Why the suite cannot run. Pi itself still starts. */
async function obstacle(pi: ExtensionAPI): Promise<string | undefined> {
  const missing = ["getSettings", "registerEntryRenderer", "registerMarkdownTransformer"].find((name) => !(name in pi));
  if (missing) return `pi-sidekicks is off, because this Pi has no ${missing}(). Update Pi, on Node 22.19 or later.`;
  return isBuilt() ? undefined : (await import("./host/self-build.ts")).build(folder);
}

/** pnpm and `ignore-scripts` skip the build at an install, and `git pull` leaves the last release's. */
function isBuilt(): boolean {
  const read = (path: string): string => readFileSync(join(folder, path), "utf8");
  return (
    ["session.js", "ui.js", "version"].every((name) => existsSync(join(folder, "dist", name))) &&
    read("dist/version") === (JSON.parse(read("package.json")) as { version: string }).version
  );
}
