import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { call, type ModelRequest } from "../../support/model-server.ts";
import { untilNotice } from "../../support/notices.ts";
import type { PiSession } from "../../support/pi-session.ts";
import { until } from "../../support/until.ts";

export const complete = call("update_goal", { status: "complete" });

let steps = 0;

/** A tool call that no goal has seen before. */
export const work = () => call("write", { path: "work.txt", content: `step ${++steps}` });

/** Makes progress in each run, and never finishes. */
export const plod = ({ last }: ModelRequest) => (last.role === "tool" ? "More to do." : work());

export const asksForHandoff = ({ last }: ModelRequest) => last.role === "user" && /call goal_handoff/i.test(last.text);

export const isContinuation = ({ text }) => text.startsWith("Continue the goal");

/** What /goal prints. */
export async function status(pi: PiSession) {
  await pi.submit("/goal");
  return pi.notices.pop()!;
}

/** Waits until the goal announces `expected` and Pi is at rest. Returns the announcement, and forgets it. */
export async function announced(pi: PiSession, expected: string) {
  const notice = await untilNotice(pi, expected);
  await pi.idle();
  return pi.notices.splice(pi.notices.indexOf(notice), 1)[0];
}

export const stateEntries = (entries: any[]) =>
  entries.filter(({ customType }) => customType === "pi-goal:state").map(({ data }) => data);

export function occurrences(request: ModelRequest, text: string) {
  return request.messages.filter((message) => message.text.includes(text)).length;
}

/** An extension that stalls in `hook` when Pi opens a new session, until `whileStalled` lets it go. */
export const stallIn = (hook: string) => ({
  "extensions/stall.ts": `import { existsSync, writeFileSync } from "node:fs";
export default (pi) => pi.on("${hook}", async ({ reason }) => {
  if (reason !== "new") return;
  writeFileSync("stalled", "");
  while (existsSync("stalled")) await new Promise((resolve) => setTimeout(resolve, 10));
});`,
});

export async function whileStalled({ cwd }, act: () => Promise<unknown>) {
  await until(() => existsSync(join(cwd, "stalled")));
  await act();
  rmSync(join(cwd, "stalled"));
}
