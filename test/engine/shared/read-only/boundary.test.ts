import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { collectChanges } from "../../../../src/engine/escalate/question/changes.ts";
import { commitAll } from "../../../support/git.ts";
import { writeFiles } from "../../../support/workspace.ts";
import { toolsAt, useTree } from "./support.ts";

const DENIED = /^ERROR .* does not exist, or is outside the working directory\.( Give a path relative to it\.)?$/;

test("every spelling of a path inside the root reads the same file, also through a linked working directory", async () => {
  const { home, root } = useTree({ "src/a b.ts": "inside" }, { alias: "src", "../door": "project" });
  const { run } = await toolsAt(join(home, "door"));
  const file = join(root, "src/a b.ts");
  for (const path of [
    "src/a b.ts",
    "@./src/a b.ts",
    "src/a\u00a0b.ts",
    "alias/a b.ts",
    "../project/src/a b.ts",
    "~/project/src/a b.ts",
    "@~/door/src/a b.ts",
    file,
    pathToFileURL(file).href,
  ]) {
    expect(await run("read", { path }), path).toBe("1: inside");
  }
});

test("a missing name that begins with @ is not read as the name without it", async () => {
  const { run } = await toolsAt(useTree({ "types/x.d.ts": "other" }).root);
  expect(await run("read", { path: "@types/x.d.ts" })).toMatch(/^ERROR.*The @ counts as part of the name\.$/);
});

test.each([
  ["Shot 9.41 PM.txt", "Shot 9.41\u202fPM.txt"],
  ["caf\u00e9.txt", "cafe\u0301.txt"],
  ["it's.txt", "it\u2019s.txt"],
  ["d'\u00e9cran\u00a01.txt", "d\u2019e\u0301cran 1.txt"],
])("%s finds the file that macOS spells otherwise, as Pi's read does", async (path, stored) => {
  const { run } = await toolsAt(useTree({ [stored]: "found" }).root);
  expect(await run("read", { path })).toBe("1: found");
});

test("a path with a stray leading slash is denied with the way to write it", async () => {
  const { run } = await toolsAt(useTree({ "src/a.ts": "inside" }, {}).root);
  expect(await run("read", { path: "/src/a.ts" })).toMatch(/Give a path relative to it\.$/);
});

test("every tool denies a sibling with a similar name, a link that leads out, the home folder and a file URL", async () => {
  const { home, root } = useTree({ "../project-old/key": "SECRET" }, { out: "../project-old", broken: "nowhere" });
  const { run } = await toolsAt(root);
  const sibling = join(home, "project-old");
  for (const path of [
    "..",
    "../project-old",
    "out",
    "out/key",
    "broken",
    "~",
    `@${sibling}`,
    `file://${sibling}/key`,
  ]) {
    for (const tool of ["read", "grep", "find", "ls"]) expect(await run(tool, { path, pattern: "." })).toMatch(DENIED);
  }
});

test("a literal name wins over its look-alike, and a denied one does not fall through to it", async () => {
  const files = { "a\u00a0b": "literal", "a b": "plain", "@scope": "at", scope: "bare", "..dots": "dots", "x y": "in" };
  const { root } = useTree(
    { ...files, "../key": "SECRET", "d\u3000e/한글.ts": "" },
    { "x\u00a0y": "../key", "d e": ".." },
  );
  const { run } = await toolsAt(root);
  expect(await run("read", { path: "a\u00a0b" })).toBe("1: literal");
  expect(await run("read", { path: "@scope" })).toBe("1: at");
  expect(await run("read", { path: "..dots" })).toBe("1: dots");
  expect(await run("read", { path: "x\u00a0y" })).toMatch(DENIED);
  expect(await run("ls", { path: "d\u3000e" })).toBe("한글.ts");
});

test("searches leave out external and broken links, and follow an internal one only when pointed at it", async () => {
  const links = { alias: "src", out: "../other", broken: "nowhere", "leak.ts": "../other/b.ts" };
  const { root } = useTree({ "src/a.ts": "needle", "../other/b.ts": "needle" }, links);
  const { run } = await toolsAt(root);
  expect(await run("ls", {})).toBe("alias/\nsrc/");
  expect(await run("find", { pattern: "*" })).toBe("alias/\nsrc/\nsrc/a.ts");
  expect(await run("grep", { pattern: "needle" })).toBe("src/a.ts:1: needle");
  expect(await run("grep", { pattern: "needle", path: "alias" })).toBe("src/a.ts:1: needle");
});

test("no generated path or link tree lets a byte from outside the roots reach the oracle, by a tool or in a diff", async () => {
  const { home } = useTree();
  const segments = [
    "..",
    ".",
    "src",
    "a",
    "b",
    "a b",
    "a\u00a0b",
    "project",
    "project-old",
    "lib",
    "lib-old",
    "key",
    "%2e%2e",
    "~",
    "",
  ];
  const path = fc.record({
    prefix: fc.constantFrom(
      "",
      "",
      "",
      "@",
      "BASE/",
      "@BASE/project/",
      "file://BASE/",
      "file://BASE/project/",
      "TILDE/",
      "BASE/lib/",
      "../lib/",
    ),
    parts: fc.array(fc.constantFrom(...segments), { maxLength: 3 }),
  });
  const link = fc.tuple(
    fc.constantFrom(
      "a",
      "b",
      "a b",
      "a\u00a0b",
      "~",
      "key",
      "src/a",
      "src/b",
      ".ignore",
      ".gitignore",
      "../a",
      "../lib/a",
      "../lib/b",
      "tracked",
    ),
    fc.constantFrom(
      "..",
      "../..",
      "../key",
      "BASE/key",
      "../project-old",
      "BASE/project-old",
      "BASE/project",
      "BASE/lib",
      "../lib-old",
      "src",
      "a",
      "b",
    ),
  );
  const shown = { inside: 0, granted: 0, diffs: 0 };
  await fc.assert(
    fc.asyncProperty(
      fc.uniqueArray(link, { selector: ([name]) => name, minLength: 3 }),
      fc.array(path, { minLength: 4, maxLength: 4 }),
      fc.boolean(),
      async (links, paths, isGranted) => {
        const base = mkdtempSync(join(home, "case-"));
        const root = join(base, "project");
        const fill = (text) => text.replace("BASE", base).replace("TILDE", base.replace(home, "~"));
        mkdirSync(root);
        // As an ignore file, the outside text is a malformed pattern, which the search programs like to quote.
        const outside = { key: "SECRET{[\n", "project-old/key": "SECRET", "project-old/SECRET": "", SECRET: "" };
        const inside = { "project/src/key": "INSIDE", "lib/key": isGranted ? "GRANTED" : "SECRET" };
        const files = { ...outside, "lib-old/key": "SECRET", ...inside };
        // The repository holds the outside too, and every file in it changes.
        writeFiles(base, {
          "project/tracked/key": "",
          ...Object.fromEntries(Object.keys(files).map((name) => [name, "old"])),
        });
        commitAll(base);
        writeFiles(base, { ...files, "SECRET-untracked": "SECRET" });
        rmSync(join(root, "tracked"), { recursive: true });
        for (const [name, target] of links) symlinkSync(fill(target), join(root, name));
        const { run, boundary } = await toolsAt(root, {
          extraRoots: isGranted ? [join(base, "lib")] : [],
          namesSkippedLinks: true,
        });
        const diff = JSON.stringify(
          await collectChanges({ boundary, sessions: base }, "", new AbortController().signal),
        );
        expect(diff).not.toContain("SECRET");
        if (diff.includes("INSIDE") && diff.includes("GRANTED") === isGranted) shown.diffs++;
        const tried = paths.map(({ prefix, parts }) => fill(prefix) + parts.join("/"));
        for (const where of [".", "../lib", ...tried, ...links.flatMap(([name]) => [name, `${name}/key`])]) {
          const results = await Promise.all([
            run("read", { path: where }),
            run("ls", { path: where }),
            run("grep", { path: where, pattern: ".", context: 1 }),
            run("find", { path: where, pattern: "*" }),
          ]);
          expect(results.join("\n")).not.toContain("SECRET");
          if (results.join("").includes("INSIDE")) shown.inside++;
          if (results.join("").includes("GRANTED")) shown.granted++;
        }
        expect(await run("find", { pattern: "../*" })).not.toContain("SECRET");
        expect(await run("grep", { pattern: ".", glob: "../*" })).not.toContain("SECRET");
      },
    ),
    { seed: 3, numRuns: 20 },
  );
  expect(shown.inside).toBeGreaterThanOrEqual(20);
  expect(shown.granted).toBeGreaterThanOrEqual(5);
  expect(shown.diffs).toBe(20);
});
