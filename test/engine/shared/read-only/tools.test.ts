import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fdPattern } from "../../../../src/engine/shared/read-only/search.ts";
import { findSearchBinary } from "../../../../src/engine/shared/read-only/search-binaries.ts";
import { writeFiles } from "../../../support/workspace.ts";
import { numbered, toolsAt, useTree } from "./support.ts";

const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

function installProgram(home, name, source) {
  writeFiles(home, { [`agent/bin/${name}`]: `#!/bin/sh\n${source}\n` });
  chmodSync(join(home, "agent/bin", name), 0o755);
}

test("read numbers its lines, and says how to go on", async () => {
  const { run } = await toolsAt(useTree({ a: numbered(9), empty: "", "d/bin": "a\0b" }).root);
  expect(await run("read", { path: "a", offset: 3, limit: 2 })).toMatch(/^3: line 3\n4: line 4\n\n\[.*offset=5/);
  expect(await run("read", { path: "a", offset: 9, limit: 1 })).toBe("9: line 9");
  expect(await run("read", { path: "a", offset: -4, limit: 0.5 })).toMatch(/^1: line 1\n\n/);
  expect(await run("read", { path: "a", offset: 10 })).toBe("ERROR Offset 10 is past the end of a.");
  expect(await run("read", { path: "empty" })).toBe("(empty file)");
  expect(await run("read", { path: "d" })).toBe("ERROR d is a directory. Use ls.");
  expect(await run("read", { path: "d/bin" })).toContain("binary");
});

test("a file with a BOM and CRLF reads and matches as the clean one", async () => {
  const { run } = await toolsAt(useTree({ a: "\ufeffone\r\n\r\ntwo\r\n" }).root);
  expect(await run("read", { path: "a" })).toBe("1: one\n2: \n3: two");
  expect(await run("grep", { pattern: "^(one|two)$" })).toBe("a:1: one\na:3: two");
});

test("each result is capped at 12,000 characters, and lines that were cut are no evidence", async () => {
  const many = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`many/${"n".repeat(90)}${n}`, ""]));
  const { root } = useTree({ a: numbered(1500, "x".repeat(40)), wide: `${"😀".repeat(50_000)}\nnext`, ...many });
  const { run, evidence } = await toolsAt(root);
  const read = await run("read", { path: "a" });
  expect(read).toContain(`Use offset=${evidence.get("a").size + 1} `);
  for (const result of [
    read,
    await run("read", { path: "wide" }),
    await run("grep", { pattern: "x", limit: 1000 }),
    await run("find", { pattern: "n*" }),
    await run("ls", { path: "many" }),
    await run("read", { path: "p".repeat(20_000) }),
  ]) {
    expect(result.replace("ERROR ", "").length).toBeLessThanOrEqual(12_000);
    expect(result).toMatch(/offset.*\]$/);
    expect(result.isWellFormed()).toBe(true);
  }
  expect(await run("read", { path: "wide", offset: 2 })).toBe("2: next");
});

test("an image reaches only a model that can see it", async () => {
  const { root } = useTree({ "dot.png": PNG });
  const types = async (sees) =>
    (await (await toolsAt(root, { seesImages: sees })).execute("read", { path: "dot.png" })).content.map(
      ({ type }) => type,
    );
  expect(await types(true)).toEqual(["text", "image"]);
  expect(await types(false)).toEqual(["text"]);
});

test("a FIFO is refused, and a 1 GB file is read only as far as it is shown", async () => {
  const { root } = useTree({ huge: numbered(5000), "line.js": "a".repeat(100_000), "huge.png": PNG, small: "line" });
  for (const name of ["huge", "line.js", "huge.png"]) truncateSync(join(root, name), 2 ** 30);
  execFileSync("mkfifo", [join(root, "pipe")]);
  const { run } = await toolsAt(root);
  for (const tool of ["read", "grep", "find", "ls"]) {
    expect(await run(tool, { path: "pipe", pattern: "." })).toBe("ERROR pipe is not a regular file.");
  }
  expect(await run("read", { path: "huge" })).toMatch(/^1: line 1\n/);
  expect(await run("read", { path: "line.js" })).toContain("the rest of this line is cut");
  expect(await run("read", { path: "huge.png" })).toBe("ERROR The image is over 20 MiB.");
  expect(await run("grep", { pattern: "line" })).toBe("small:1: line");
  expect(await run("grep", { pattern: "line", path: "huge" })).toContain("over 64 MiB");
  expect(await run("read", { path: "huge", offset: 1e6 }, AbortSignal.abort())).toMatch(/^ERROR .*abort/);
});

test("grep takes Pi's options, and names files from the root", async () => {
  const { run, evidence } = await toolsAt(useTree({ "s/a.ts": "x\nFoo(\ny\n", "s/b.md": "foo(\nfoo(\n" }).root);
  const input = { pattern: "foo(", literal: true, ignoreCase: true };
  expect(await run("grep", { ...input, path: "s", glob: "./*.ts", context: 1 })).toBe(
    "s/a.ts-1- x\ns/a.ts:2: Foo(\ns/a.ts-3- y",
  );
  expect(await run("grep", { ...input, path: "s/b.md", limit: 1 })).toMatch(/^s\/b.md:1: foo\(\n\n\[More results/);
  expect(evidence).toEqual(new Map().set("s/a.ts", new Set([1, 2, 3])).set("s/b.md", new Set([1])));
  expect(await run("grep", { pattern: "absent" })).toBe("No matches found");
  expect(await run("grep", { pattern: "foo(" })).toMatch(/^ERROR .*unclosed group/s);
});

test("find anchors a pattern with a slash at the searched folder", async () => {
  const { run } = await toolsAt(useTree({ "[P]/src/a.ts": "", "[P]/lib/src/B.ts": "" }).root);
  expect(await run("find", { pattern: "./src/*.ts", path: "[P]" })).toBe("[P]/src/a.ts");
  expect(await run("find", { pattern: "**/src/b.ts" })).toBe("[P]/lib/src/B.ts");
  expect(await run("find", { pattern: "*.ts", limit: 1 })).toMatch(/^\[P\]\/lib\/src\/B.ts\n\n\[More results/);
  expect(await run("find", { pattern: "[" })).toMatch(/^ERROR .*unclosed/);
});

test("a pattern, glob or path that starts with a dash stays one", async () => {
  const { run } = await toolsAt(useTree({ "--version": "use --files here", "-d/x": "--files" }).root);
  expect(await run("grep", { pattern: "--files", glob: "--version" })).toBe("--version:1: use --files here");
  expect(await run("grep", { pattern: "--files", path: "-d" })).toBe("-d/x:1: --files");
  expect(await run("find", { pattern: "--version" })).toBe("--version");
});

test("searches respect the project's ignore rules, and none of the user's search configuration", async () => {
  const files = { ".gitignore": "dist\n", "dist/a.ts": "hit", ".git/a.ts": "hit", ".hidden/a.ts": "hit" };
  const { home, root } = useTree({ ...files, "../rgrc": "--invert-match\n", "../.config/fd/ignore": "*.ts\n" });
  vi.stubEnv("RIPGREP_CONFIG_PATH", join(home, "rgrc"));
  const { run } = await toolsAt(root);
  expect(await run("grep", { pattern: "hit" })).toBe(".hidden/a.ts:1: hit");
  expect(await run("find", { pattern: "*.ts" })).toBe(".hidden/a.ts");
});

test.each([
  ["*", ".ci/a.ts b.md src/a.ts src/deep/a.ts"],
  ["**/*.ts", ".ci/a.ts src/a.ts src/deep/a.ts"],
  ["*.{md,env}", "b.md"],
  ["src/*.ts", "src/a.ts"],
  ["src/**", "src/a.ts src/deep/a.ts"],
  ["{src/deep/*,*.md}", "b.md src/deep/a.ts"],
  ["!*.ts", "b.md"],
])("the glob %s finds %s, and no ignored file", async (glob, expected) => {
  const names = [".env", "src/made.ts", "dist/a.ts", ".ci/a.ts", "b.md", "src/a.ts", "src/deep/a.ts"];
  const files = Object.fromEntries(names.map((name) => [name, "hit"]));
  const { run } = await toolsAt(useTree({ ...files, ".gitignore": ".env\nmade.ts\ndist\n" }).root);
  expect((await run("grep", { pattern: "hit", glob })).replaceAll(":1: hit", "").split("\n").join(" ")).toBe(expected);
});

test("searches stop at 1,000 results and at 2 MiB of output, and say so", async () => {
  const { run } = await toolsAt(useTree({ a: "x\n".repeat(1500) }).root);
  expect(await run("grep", { pattern: "x", limit: 5000 })).toMatch(/a:1000: x\n\n\[More results/);
  const files = Object.fromEntries("abcdef".split("").map((name) => [name, `${"y".repeat(450)}\n`.repeat(1000)]));
  const wide = await toolsAt(useTree(files).root);
  expect(await wide.run("grep", { pattern: "y", limit: 1000 })).toContain("clipped at 2 MiB");
});

test("a search that partly fails keeps its results, with a warning", async () => {
  const { home, root } = useTree({ a: "hit" });
  installProgram(home, "rg", `"${findSearchBinary("rg")}" "$@"; exit 2`);
  installProgram(home, "fd", `"${findSearchBinary("fd")}" "$@" && echo "[fd error]: denied" >&2`);
  const { run } = await toolsAt(root);
  expect(await run("grep", { pattern: "hit" })).toBe("a:1: hit\n\n[Some paths could not be searched.]");
  expect(await run("find", { pattern: "a" })).toBe("a\n\n[Some paths could not be searched.]");
});

test.each([1, 2])("an fdfind that lacks --no-require-git, and exits with %i, works", async (status) => {
  const { home, root } = useTree({ a: "", ".gitignore": "dist\n", "dist/a": "" });
  const refusal = `if [ "$1" = --no-require-git ]; then echo "unexpected argument '$1'" >&2; exit ${status}; fi`;
  installProgram(home, "fdfind", `${refusal}\nexec "${findSearchBinary("fd")}" "$@"`);
  vi.stubEnv("PATH", "");
  expect(await (await toolsAt(root)).run("find", { pattern: "a" })).toBe("a");
});

test("a pattern with a slash needs no full-path glob, and matches a Windows path", () => {
  const options = fdPattern("src/**/*.{ts,js}", "C:\\Users\\me\\shop (old)");
  expect(options).not.toContain("--glob");
  const paths = ["src\\a.ts", "src\\deep\\b.js", "src\\a.tsx", "lib\\src\\a.ts"];
  const matches = paths.filter((path) => new RegExp(options.at(-1)!).test(`C:\\Users\\me\\shop (old)\\${path}`));
  expect(matches).toEqual(paths.slice(0, 2));
});

test("a missing program is a tool error, and is not taken from the project", async () => {
  const { home, root } = useTree();
  mkdirSync(join(root, "bin"));
  symlinkSync(findSearchBinary("rg")!, join(root, "bin/rg"));
  vi.stubEnv("PATH", "bin");
  const { run } = await toolsAt(root);
  expect(await run("grep", { pattern: "a" })).toMatch(/^ERROR rg is not installed/);
  expect(await run("find", { pattern: "a" })).toMatch(/^ERROR fd is not installed/);
  expect(existsSync(join(home, "agent"))).toBe(false);
});

test("cancelling ends a search that hangs", async () => {
  const { home, root } = useTree();
  installProgram(home, "rg", `: > "${home}/started"; exec sleep 600`);
  const stop = new AbortController();
  const result = (await toolsAt(root)).run("grep", { pattern: "a" }, stop.signal);
  await expect.poll(() => existsSync(join(home, "started"))).toBe(true);
  stop.abort();
  expect(await result).toMatch(/^ERROR .*abort/);
});
