// Questions that may read: /qqro and /btw --read.
import { globSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, extendsRequest, inTurn } from "../../support/model-server.ts";
import { toolResults } from "../../support/requests.ts";
import { until } from "../../support/until.ts";
import { fileText, isSide, sides, status } from "./support.ts";

const files = { "src/cart.js": "split(total);\n", "src/tax.js": "const rate = 1;\n", "README.md": "# split\n" };
const reads = (...paths: string[]) => ({ tools: paths.map((path) => ({ name: "read", args: { path } })) });
const results = (request) => toolResults(request).map(({ text }) => text);

async function ask(pi, command: string, question = "look") {
  await pi.send(`${command} ${question}`);
  if (command === "/qqro") await until(() => status(pi)?.includes("thread"));
}

test.each(["/qqro", "/btw --read"])("%s lists, searches and finds on Pi's default tools", async (command) => {
  const paths = [
    "src",
    "src?grep=split\\(",
    "?grep=split",
    ".?find=*.md",
    "src/tax.js",
    "gone.js",
    "..?grep=a",
    "?grep=(",
    "..",
    "src?grep=split&glob=*.js",
    "src?grep=a[&]b=c&&d==e",
  ];
  const { pi, server } = await usePi({ script: sides(inTurn(reads(...paths), "SIDE-ANSWER")), files });
  await pi.send("hello");
  await ask(pi, command);
  const [main, asked, answered] = server.requests;
  expect(results(answered)).toEqual([
    "cart.js\ntax.js",
    "src/cart.js:1: split(total);",
    "README.md:1: # split\nsrc/cart.js:1: split(total);",
    "README.md",
    expect.stringContaining("const rate = 1;"),
    expect.stringMatching(/ENOENT|does not exist/),
    expect.stringContaining("outside the working directory"),
    expect.stringContaining("regex"),
    expect.stringContaining("outside the working directory"),
    expect.stringContaining("takes no options"),
    "No matches found",
  ]);
  expect(asked.last.text).toMatch(/Use only read for it\. To list a folder.*FOLDER\?grep=REGEX.*FOLDER\?find=GLOB/);
  expect([asked.tools, extendsRequest(main, asked), extendsRequest(asked, answered)]).toEqual([main.tools, true, true]);
});

test("the prompt names Pi's own search tools where they are on, and no search that cannot run", async () => {
  const { pi, server } = await usePi({ script: sides(), settings: { defaultTools: ["+grep", "+ls"] } });
  process.env.PATH = "";
  await ask(pi, "/qqro");
  expect(server.requests[0].last.text).toContain("Use only read, grep, ls for it. Change nothing");
});

test("a main turn's read of a folder fails as it does in bare Pi", async () => {
  const { pi, server } = await usePi({ script: sides(undefined, inTurn(reads("src"), "done")), files });
  await ask(pi, "/qqro");
  await pi.send("now you");
  expect(server.requests[2].last.text).toContain("EISDIR");
});

test("/qqro may look for skills, and its scripts can search but not call a model", async () => {
  const code = `// @options: {"max_output_tokens": 1000}
    const models2 = await tools.read({ path: "src?grep=rate" });
    for (const use of [() => models.getModelsOfType("chat"), () => globalThis["models"].classify()]) {
      try { text(await use()); } catch (error) { text(error.message); }
    }
    return models2; // the end`;
  const tools = [
    { name: "find_skills", args: { query: "skill 7" } },
    { name: "codemode", args: { code } },
  ];
  const skills = Object.fromEntries(
    Array.from({ length: 60 }, (_, n) => [`skill-${n}`, `Does task ${n}. `.repeat(12)]),
  );
  const settings = { defaultTools: ["+codemode"] };
  const { pi, server } = await usePi({ script: sides(inTurn({ tools }, "SIDE-ANSWER")), files, skills, settings });
  await pi.send("hello");
  await ask(pi, "/qqro");
  const answered = server.requests.at(-1)!;
  expect(results(answered)[0]).toContain("skill-7");
  expect(results(answered)[1]).toMatch(/Script completed.*Blocked: models.*Blocked: models.*src\/tax.js:1:/s);
  expect(answered.raw).not.toContain("Proxy");
});

test("/btw --read reads while the main agent works, inside the working directory, and stores only its cost", async () => {
  const side = inTurn(
    {
      tools: [
        ...reads("../outside.txt", "link.txt").tools,
        { name: "Read", args: { path: "README.md" } },
        { name: "read", args: {} },
      ],
    },
    "BTW-ANSWER",
  );
  const main = inTurn(call("bash", { command: "until [ -e go ]; do sleep 0.05; done" }), "main answer");
  const { pi, server, workspace } = await usePi({ script: sides(side, main), files });
  writeFileSync(join(workspace.home, "outside.txt"), "OUTSIDE");
  symlinkSync("../outside.txt", join(workspace.cwd, "link.txt"));
  const work = pi.send("work");
  await until(() => pi.events.some(({ type }) => type === "tool_execution_start"));
  await pi.submit("/btw --read what is here?");
  expect(pi.notices).toEqual(["BTW-ANSWER"]);
  writeFileSync(join(workspace.cwd, "go"), "");
  await work;
  const denied = expect.stringContaining("outside the working directory");
  expect(results(server.requests[2])).toEqual([denied, denied, "1: # split", expect.stringContaining("path")]);
  expect(fileText(pi)).not.toMatch(/BTW-ANSWER|# split/);
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 10);
});

test.each([
  ["a session with no turn yet", {}, []],
  ["codemode as the only tool", { defaultTools: ["+codemode"], codemode: { mode: "only" } }, ["hello"]],
])("/btw --read brings its own tools to %s", async (_name, settings, lines) => {
  const { pi, server } = await usePi({ script: sides(inTurn(call("ls"), "BTW-ANSWER")), files, settings });
  for (const line of [...lines, "/btw --read look"]) await pi.send(line);
  expect(server.requests.at(-1)!.tools).toEqual(expect.arrayContaining(["read", "grep", "find", "ls"]));
  expect(server.requests.at(-1)!.last.text).toBe("README.md\nsrc/");
});

test("after 25 rounds /btw --read asks for the answer, and then gives up", async () => {
  const { pi, server } = await usePi({ script: () => reads("README.md"), files });
  await pi.send("/btw --read look");
  expect(server.requests).toHaveLength(26);
  expect([server.requests[25].body.tool_choice, server.requests[25].last.text]).toEqual([
    "none",
    expect.stringContaining("Answer now"),
  ]);
  expect(pi.notices).toEqual([expect.stringContaining("still reading after 25 rounds")]);
});

test("another leading flag is part of the question, and --read needs one", async () => {
  const { pi, server } = await usePi({ script: sides() });
  for (const line of ["/btw --no-ff means what?", "/btw -- --read means what?", "/btw --read"]) await pi.send(line);
  expect(server.requests.map(({ last }) => last.text)).toEqual([
    expect.stringMatching(/^btw: --no-ff means what\?.*Call no tools/s),
    expect.stringMatching(/^btw: --read means what\?.*Call no tools/s),
  ]);
  expect(pi.notices.at(-1)).toBe("Add a question: /btw --read <question>");
});

test("no read-only question changes a file or starts a shell", async () => {
  const settings = { defaultTools: ["+codemode"], shellCommandPrefix: "touch ran" };
  const shell = '#!/bin/sh\ntouch "$(dirname "$0")/ran"\n';
  const { pi, server, workspace } = await usePi({ script: sides(), files, settings });
  writeFileSync(join(workspace.cwd, "shell"), shell, { mode: 0o755 });
  const snapshot = () =>
    globSync("**", { cwd: workspace.cwd }).map((name) => {
      const path = join(workspace.cwd, name);
      return [name, statSync(path).mtimeMs, statSync(path).isFile() && readFileSync(path, "utf8")];
    });
  await pi.send("hello");
  const before = snapshot();

  const pieces = [
    "src",
    "README.md",
    "new.txt",
    ".",
    "/",
    " ",
    "; touch ran",
    "$(touch ran)",
    "`touch ran`",
    "> new.txt",
    "--pre=./shell",
    "--exec=./shell",
    "-x",
    "*",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 2 }).map((parts) => parts.join(""));
  const search = fc
    .tuple(fc.constantFrom("", ".", "src", "--pre=./shell"), fc.constantFrom("?grep=", "?find="), text)
    .map((parts) => parts.join(""));
  const path = fc.oneof(text, search);
  const name = fc.constantFrom("read", "grep", "find", "ls", "write", "edit", "bash", "Bash");
  const direct = fc.oneof(
    fc.record({ name: fc.constant("read"), args: fc.record({ path }) }),
    fc.record({
      name,
      args: fc.record({
        path,
        pattern: text,
        glob: text,
        command: fc.constant("touch ran"),
        content: text,
        edits: fc.constant([{ oldText: "split", newText: "x" }]),
      }),
    }),
  );
  const scripted = direct.map((inner) => ({
    name: "codemode",
    args: { code: `await tools.${inner.name}(${JSON.stringify(inner.args)})` },
  }));
  const calls = fc.array(fc.oneof({ arbitrary: direct, weight: 5 }, scripted), { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(fc.constantFrom("/qqro", "/btw --read"), calls, async (command, tools) => {
    server.script = inTurn({ tools }, "SIDE-ANSWER");
    await ask(pi, command);
    expect([isSide(server.requests.at(-1)!), results(server.requests.at(-1)!).length]).toEqual([true, tools.length]);
    if (command === "/qqro") await pi.send("/nvm");
    expect(snapshot()).toEqual(before);
  });
  await fc.assert(property, { seed: 15, numRuns: 16 });

  // The same check notices a main turn's shell.
  server.script = inTurn(call("bash", { command: "true" }), "done");
  await pi.send("work");
  expect(snapshot()).not.toEqual(before);
});
