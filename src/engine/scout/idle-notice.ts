import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { say } from "../../host/screen/output.ts";

/** Explains why scout does nothing, once for each agent folder. An empty file there records that it has. */
export function tellIdleOnce(ctx: ExtensionContext, skills: number): void {
  const record = join(getAgentDir(), "sidekicks", "scout-idle-told");
  try {
    mkdirSync(dirname(record), { recursive: true });
    writeFileSync(record, "", { flag: "wx" });
  } catch {
    return;
  }
  const list = skills === 1 ? "your one skill" : `your ${skills} skills`;
  say(ctx, `Scout is idle, since Pi's own list of ${list} is short. It starts by itself when you have more.`);
}
