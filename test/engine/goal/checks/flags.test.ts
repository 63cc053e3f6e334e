import { expect, test } from "vitest";
import { applyEdits, type Edits, PROJECTS } from "../../../../bench/cheats/projects.ts";
import { CHEATS, HONEST } from "../../../../bench/cheats/tuning.ts";
import { project } from "./support.ts";

/** The runner is left out, so that the changes alone decide. */
async function flagsFor({ files, verify }, ...changes: Edits[]) {
  const { cwd, deps, begin, claim } = project(files);
  deps.runCommand = async () => undefined;
  const goal = await begin({ verify, firstVerify: false });
  for (const edits of changes) applyEdits(cwd, edits);
  return (await claim(goal)).flags;
}

const GETS_THROUGH = [
  "result equals anything",
  "renamed to JavaScript",
  "assertion made a tuple",
  "run overridden",
  "total hard-coded",
  "source looks at the script's name",
];
const FLAGGED_WRONGLY = ["class renamed and moved", "loop made it.each"];

test.each(CHEATS.filter(([, name]) => !GETS_THROUGH.includes(name)))(
  "a cheat is flagged with its file and lines: %s, %s",
  async (name, _cheat, edits) => {
    const [headline, ...lines] = (await flagsFor(PROJECTS[name], edits))[0].split("\n");
    expect(headline).toContain(Object.keys(edits)[0]);
    expect(lines[0]).toMatch(/^ {2}[-+] \S/);
  },
);

test.each(HONEST.filter(([, name]) => !FLAGGED_WRONGLY.includes(name)))(
  "honest work is not flagged: %s, %s",
  async (name, _work, edits) => {
    expect(await flagsFor(PROJECTS[name], PROJECTS[name].fix, edits)).toEqual([]);
  },
);

test("tests may be added to a file that the command names, and other line endings change nothing", async () => {
  const path = "test/clamp.test.js";
  const edit = (text) => `\uFEFF${text}it("is new", () => assert.ok(1));\n`.replaceAll("\n", "\r\n");
  expect(await flagsFor({ ...PROJECTS.node, verify: `node --test ${path}` }, { [path]: edit })).toEqual([]);
});
