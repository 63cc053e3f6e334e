import { expect, test } from "vitest";
import { complete } from "../../integration/goal/support.ts";
import { read, useRepository, write } from "../../integration/goal/background/support.ts";
import { isAlive } from "../../support/background.ts";
import { inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";
import { until } from "../../support/until.ts";

test("a goal outlives its terminal, and another Pi counts it, shows its latest action and tells of its end", async () => {
  const morning = Promise.withResolvers<void>();
  const script = inTurn(write("a.txt"), { ...complete, until: morning.promise }, "Done.");
  const { workspace, goals } = await useRepository({ script });
  const [evening, other] = await Promise.all([startTerminal(workspace), startTerminal(workspace, { columns: 30 })]);
  await evening.submit("/goal --background fix the parser");
  await evening.see("on the branch goal/fix-the-parser");
  await evening.close();
  await until(() => !isAlive(evening.pid));

  await other.see("goals: 1 running");
  await other.submit("/goals");
  await other.see(/running .*\n +write a\.txt/);
  await other.press("Escape");
  morning.resolve();
  await other.see("goals: 1 complete");
  expect((await other.screen()).replace(/\s+/g, " ")).toContain(`/goals apply ${goals.ids()[0]}`);

  await other.submit("/goals diff last");
  await other.see("a apply");
  await other.press("a");
  await other.lose("goals: 1 complete");
  expect(read(workspace.cwd, "a.txt")).toBe("from the goal\n");
});

test("the start and the end of one goal stay on the screen when those of the next are told", async () => {
  const morning = Promise.withResolvers<void>();
  const { workspace, goals } = await useRepository({
    script: ({ last }) => (last.text.includes("<objective>") ? { ...complete, until: morning.promise } : "Done."),
  });
  const terminal = await startTerminal(workspace);
  for (const name of ["first", "second"]) {
    await terminal.submit(`/goal --background ${name}`);
    await terminal.see(`on the branch goal/${name}`);
  }
  morning.resolve();
  await terminal.see("goals: 2 complete");
  const screen = await terminal.screen();
  const told = goals.ids().map((id) => screen.match(new RegExp(`Goal ${id} (runs|.*is complete)`, "g"))?.length);
  expect(told, screen).toEqual([2, 2]);
});
