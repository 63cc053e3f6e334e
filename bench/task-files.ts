// The size of what the model is told of a task file, by the number of its tasks.
import { call, inTurn } from "../test/support/model-server.ts";
import { startSession } from "../test/support/pi-session.ts";
import { until } from "../test/support/until.ts";
import { createWorkspace } from "../test/support/workspace.ts";
import { printTable } from "./support/figures.ts";

const task = (number: number): string =>
  `- [ ] T${number} [P] Port the module src/part${number}.ts to the new client\n  - Keep its exports, and add a test for a timeout\n`;

/** The bytes of the briefing, and of the answer to the first finished step. */
async function measure(tasks: number): Promise<number[]> {
  const finish = call("goal_plan", { steps: [{ id: 1, status: "done", note: "Ported." }] });
  const workspace = await createWorkspace({
    files: { "tasks.md": `# Port\n\n${Array.from({ length: tasks }, (_, index) => task(index + 1)).join("")}` },
    script: inTurn(finish, call("goal_pause", { reason: "measured" })),
  });
  try {
    const pi = await startSession(workspace);
    await pi.submit("/goal --tasks tasks.md");
    await until(() => pi.notices.some((notice) => notice.includes("measured")) && pi.session.isIdle);
    return workspace.server.requests.slice(0, 2).map(({ last }) => Buffer.byteLength(last.text));
  } finally {
    await workspace.close();
  }
}

export async function run(): Promise<void> {
  const [few, many] = [await measure(20), await measure(500)];
  const row = (tasks: number, [briefing, next]: number[]) => [
    tasks,
    `${briefing} B`,
    `${(briefing / few[0]).toFixed(2)}x`,
    `${next} B`,
  ];
  printTable(["Tasks", "Briefing", "Against 20", "After a step"], [row(20, few), row(500, many)]);
}
