import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { updateSteps } from "../../../src/engine/goal/plan.ts";
import { startingTasks } from "../../../src/engine/goal/task-files/start.ts";
import { tickEdit, writeTicks } from "../../../src/engine/goal/task-files/ticks.ts";
import { useTree } from "../shared/read-only/support.ts";

async function open(content: string | Buffer, name = "tasks.md") {
  const { root } = useTree();
  const path = join(root, name);
  writeFileSync(path, content);
  const started: any = await startingTasks({ cwd: root, hasTool: () => true }, "", { tasks: name });
  const goal = started.fields;
  const tick = (ids: number[], ticked = true) => {
    writeTicks(root, goal.taskFile, tickEdit(goal.taskFile, goal.plan, ids, ticked));
    return readFileSync(path);
  };
  return { ...started, goal, root, path, tick, texts: goal?.plan.map(({ text }) => text) };
}

const specKit = (count: number) => `---
description: "Tasks"
---
# Tasks: Carts

- **[P]**: may run side by side
- [P] marks that

## Phase 1

${Array.from({ length: count }, (_, at) => `- [ ] T${101 + at} [P] [US1] Write part ${at}`).join("\n")}

<!--
- [ ] T900 A sample
-->

\`\`\`
- [ ] T901 Another
\`\`\`

## Strategy

${Array.from({ length: 12 }, (_, at) => `${at + 1}. Finish phase ${at}`).join("\n")}
`;

test.each([29, 82])("a spec-kit file with %i boxes gives those steps, with their ids and headings", async (count) => {
  const { goal, texts, notice } = await open(specKit(count));
  expect(notice).toBe(`${count} steps from tasks.md.`);
  expect(texts[0]).toBe("T101 [P] [US1] Write part 0");
  expect(goal.plan[0].task.heading).toBe("Tasks: Carts > Phase 1");
});

const KIRO = `- [x] 1. Models
  - [-] 1.1 Write the cart
    - Keep cents whole
    - _Requirements: 2.1_
  - [ ]* 1.2 Test the cart
  - [x] 1.3 Name it
- [ ] 2. Ship
`;

test("a Kiro parent that is ticked over open children gives the children, and an optional one may be dropped", async () => {
  const { goal, texts, notice, tick } = await open(KIRO);
  expect(texts).toEqual(["1.1 Write the cart", "1.2 Test the cart", "2. Ship"]);
  expect(notice).toBe("3 steps from tasks.md, 1 done already.");
  expect(goal.plan[0].task).toMatchObject({
    heading: "1. Models",
    details: "- Keep cents whole\n- _Requirements: 2.1_",
  });
  const drop = (id, note = "later") => updateSteps(goal.plan, [{ id, status: "dropped", note }]);
  expect([drop(1), drop(2, ""), drop(2)].map((result) => "steps" in result)).toEqual([false, false, true]);
  expect(tick([1, 2]).toString()).toBe(KIRO.replace("[-]", "[x]").replace("[ ]*", "[x]*"));
  expect(tick([1, 2], false).toString()).toBe(KIRO);
});

test.each([
  ["a BOM and CRLF", "\ufeff- [ ] a\r\n- [X] z\r\n- [ ] b\r\n"],
  ["old Mac line ends", "- [ ] a\r- [ ] b"],
  ["odd bullets and boxes", "-[ ] a\n•\u00a0[] b\n- [x](link) z"],
  ["no-break spaces", "-\u00a0[\u00a0]\u00a0z\n\u00a0\u00a0- [ ] a\n- [ ] b"],
  ["colour codes", "\x1b[1;31m- [ ] a\x1b[0m\n- [ ] \x1b[32mb\x1b[0m"],
  ["no bullets", "To do\n[ ] a\n[ ] b"],
  ["deep indentation", "To do:\n      - [ ] a\n\n# More\n\n\t- [ ] b"],
  ["tabs, under a plain bullet", "- Area\n\t- [ ] a\n\t- [ ] b"],
  ["a quote and an HTML tag", "> - [ ] a\n\n<details>\n- [ ] b\n</details>"],
  ["boxes in a task's code", "1. [ ] a\n   ```\n   - [ ] z\n   ```\n2. [ ] b"],
])("a list with %s gives the same steps", async (_name, content) => {
  expect((await open(content)).texts).toEqual(["a", "b"]);
});

test("prd.json goes by priority, with its criteria, and only passes changes", async () => {
  const story = (id, priority, passes) => ({
    id,
    title: `Störy "passes": false`,
    acceptanceCriteria: ["c"],
    priority,
    passes,
  });
  const json = (...passes) =>
    `\ufeff${JSON.stringify({ userStories: [story("US-1", 10, passes[0]), story("US-2", 2, passes[1]), story("US-3", 1, true)] }, null, "\t")}`;
  const { goal, texts, tick } = await open(json(false, false), "prd.json");
  expect(texts.map((text) => text.slice(0, 4))).toEqual(["US-2", "US-1"]);
  expect(goal.plan[0].task.details).toMatch(/Acceptance criteria:\s+- c/);
  expect(tick([1]).toString()).toBe(json(false, true));
});

test("Taskmaster's subtasks are the steps, after what they depend on", async () => {
  const task = (id, status, more = {}) => ({ id, title: `t${id}`, status, dependencies: [], subtasks: [], ...more });
  const json = (status) => {
    const subtasks = [task(1, "done"), task(2, status)];
    const tasks = [
      task(1, "pending", { dependencies: [2] }),
      task(2, "pending", { details: "how", subtasks }),
      task(3, "cancelled"),
    ];
    return JSON.stringify({ master: { tasks: [task(1, "done")] }, feature: { tasks } });
  };
  const { goal, texts, notice, tick } = await open(json("in-progress"), "tasks.json");
  expect(texts).toEqual(["2.2 t2", "1 t1"]);
  expect(notice).toContain("(tag feature)");
  expect(goal.plan[0].task.details).toContain("how");
  expect(tick([1]).toString()).toBe(json("done"));
});

test("a tick finds its task after a move or a rewording, and never takes a twin", async () => {
  const { path, tick } = await open("# A\n- [ ] test\n- [ ] T1 parse\n- [ ] move\n# B\n- [ ] test\n");
  writeFileSync(path, "# A\n- [ ] T1 parse it all\n# B\n- [ ] move\n- [ ] test\n");
  expect(tick([1, 2, 3]).toString()).toBe("# A\n- [x] T1 parse it all\n# B\n- [x] move\n- [ ] test\n");
});

test.each([
  ["tasks.md", Buffer.from("\ufeff- [ ] a", "utf16le"), "Save it as UTF-8"],
  ["tasks.md", "- [x] a", "1 done already"],
  ["prd.json", '{"userStories": [],}', "not valid JSON"],
  ["package.json", '{"name": "a"}', "has no tasks"],
])("%s is refused with its cause", async (name, content, cause) => {
  expect((await open(content, name)).reason).toContain(cause);
});

test("an objective that is only the path of an unreadable file says that no tasks were read", async () => {
  const { root } = await open('{"userStories": [],}', "prd.json");
  expect(await startingTasks({ cwd: root, hasTool: () => true }, '@"prd.json"', {})).toMatchObject({
    fields: { plan: [] },
    notice: expect.stringContaining("not valid JSON"),
  });
});

test("ticks change no other byte, whatever the file holds", async () => {
  const bytes = fc.uint8Array({ min: 128, maxLength: 6 });
  const lines = fc.array(fc.tuple(bytes, fc.constantFrom("\n", "\r\n", "\r"), fc.boolean()), { minLength: 1 });
  const property = fc.asyncProperty(lines, async (tasks) => {
    const file = (mark) =>
      Buffer.concat(
        tasks.flatMap(([noise, end, done]) => [Buffer.from(`- [${done ? mark : " "}] é😀`), noise, Buffer.from(end)]),
      );
    const { tick } = await open(file(" "));
    const ids = tasks.flatMap(([, , done], at) => (done ? at + 1 : []));
    expect(tick(ids)).toEqual(file("x"));
    expect(tick(ids, false)).toEqual(file(" "));
  });
  await fc.assert(property, { seed: 7, numRuns: 40 });
});
