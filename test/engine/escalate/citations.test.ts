import { expect, test } from "vitest";
import { checkCitations } from "../../../src/engine/escalate/report/citations.ts";
import { mentionedPaths } from "../../../src/engine/shared/read-only/mentions.ts";
import { numbered, toolsAt, useTree } from "../shared/read-only/support.ts";

const READ = ["src/cart.ts", "app/(shop)/[id]/page.tsx", "docs/my notes.md", "源/文件.ts", "Makefile"];

async function afterInvestigating() {
  const files = Object.fromEntries([...READ, "src/unread.ts", "src/matched.ts"].map((name) => [name, numbered(20)]));
  const { root } = useTree({ ...files, "../outside.ts": numbered(20) });
  const { run, evidence, boundary } = await toolsAt(root);
  for (const path of READ) await run("read", { path, offset: 3, limit: 5 });
  await run("grep", { path: "src/matched.ts", pattern: "line 12", context: 1 });
  const check = (report) =>
    checkCitations(report.replace("ROOT", root), evidence, boundary, new AbortController().signal);
  return { check, boundary };
}

test.each([
  "See src/cart.ts:3, `src/cart.ts:4-7` and (./src/cart.ts:5).",
  "**src/cart.ts:3–4**, [src/cart.ts:L5](src/cart.ts:5), src/cart.ts:3,6-7 and src/cart.ts:4:99",
  "ROOT/src/cart.ts:3 and @src/cart.ts:3",
  "In short, cart.ts:6 and matched.ts:11-13.",
  "app/(shop)/[id]/page.tsx:3, docs/my notes.md:3, `docs/my notes.md:4`, Makefile:3",
  "问题在src/cart.ts:3和源/文件.ts:4。",
  "`a` then src/cart.ts:3",
  "`src/cart.ts`:3 and **src/cart.ts**:4",
  "At 12:30, http://localhost:3000/a.ts:9, example.com:443, 127.0.0.1:80, a 3:1 ratio, node:22, v1.2:3, {a:1}, n/a:1",
])("finds no fault in: %s", async (report) => {
  expect(await (await afterInvestigating()).check(report)).toMatchObject({ unseen: [], missing: [] });
});

test.each([
  ["src/cart.ts:8", "unseen"],
  ["src/cart.ts:6-9", "unseen"],
  ["src/cart.ts:3,15", "unseen"],
  ["cart.ts:20", "unseen"],
  ["src/unread.ts:3", "unseen"],
  ["src/matched.ts:14", "unseen"],
  ["Makefile:1", "unseen"],
  ["app/(shop)/[id]/page.tsx:9", "unseen"],
  ["src/cart.ts:21", "missing"],
  ["src/cart.ts:0", "missing"],
  ["src/cart.ts:3-99999999999", "missing"],
  ["lib/cart.ts:3", "missing"],
  ["lib/src/cart.ts:3", "missing"],
  ["app/[other]/page.tsx:3", "missing"],
  ["ghost.py:1", "missing"],
  ["假/文件.ts:3", "missing"],
  ["../outside.ts:3", "missing"],
])("names %s once, as %s", async (citation, kind) => {
  const { check } = await afterInvestigating();
  const doubts = await check(`It is at ${citation}. Yes (${citation}), \`${citation}\`.`);
  expect(doubts).toEqual({ held: 0, unseen: [], missing: [], [kind]: [citation] });
});

test.each([
  "PATH#L5",
  "PATH#L4-L5",
  "PATH (line 5)",
  "`PATH` (lines 4-5)",
  "PATH, line 5",
  "**PATH** at line 5",
  "line 5 of `PATH`",
  "[the total](PATH#L5)",
  "[the total](PATH:5)",
  "[line 5](PATH)",
  "[PATH](PATH) (line 5)",
])("%s holds for a line that was read, and not for an invented file", async (form) => {
  const { check } = await afterInvestigating();
  expect(await check(`See ${form.replaceAll("PATH", "src/cart.ts")}.`)).toEqual({ held: 1, unseen: [], missing: [] });
  expect((await check(`See ${form.replaceAll("PATH", "b.ts")}.`)).missing).toEqual([
    expect.stringMatching(/^b.ts:(4-)?5$/),
  ]);
});

test("a mention is a pointer only when it names something inside the root", async () => {
  const { boundary } = await afterInvestigating();
  const request =
    'Is @src/cart.ts:4, (@Makefile) or @"docs/my notes.md" wrong in @src? a@src/unread.ts @Inject @../outside.ts';
  expect(await mentionedPaths(request, boundary)).toEqual({
    inside: ["src/cart.ts", "Makefile", "docs/my notes.md", "src/"],
    outside: ["@../outside.ts"],
  });
});

test.each([
  ["why does ../outside.ts throw?", [], ["../outside.ts"]],
  [
    'See "docs/my notes.md", `src/cart.ts`, (src/unread.ts:3:9) and docs/',
    ["docs/my notes.md", "src/cart.ts", "src/unread.ts", "docs/"],
    [],
  ],
  ['It says "cannot open ../outside.ts" in app/(shop)/[id]/page.tsx.', ["app/(shop)/[id]/page.tsx"], ["../outside.ts"]],
  ["Are the docs right... is a / b // c, e.g. and/or src . .. ~", [], []],
])("a path needs no @, and prose is no path: %s", async (request, inside, outside) => {
  expect(await mentionedPaths(request, (await afterInvestigating()).boundary)).toEqual({ inside, outside });
});

test("the @ of a folder's name is not taken for a mention's", async () => {
  const { boundary } = await toolsAt(useTree({ "@types/a.d.ts": "", "types/a.d.ts": "", "types/x.d.ts": "" }).root);
  expect((await mentionedPaths("@types/a.d.ts or @types/x.d.ts", boundary)).inside).toEqual(["@types/a.d.ts"]);
});
