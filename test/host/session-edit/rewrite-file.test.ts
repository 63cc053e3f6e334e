import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { replaceTail } from "../../../src/host/session-edit/rewrite-file.ts";

const line = (id, fields = {}) => `${JSON.stringify({ id, ...fields })}\n`;
const OLD = line("a") + line("b") + line("c");
const NEW = line("a") + line("b") + line("new");
const rewrite = (file) => replaceTail(file, [{ id: "a" }, { id: "b" }, { id: "c" }], 2, [{ id: "new" }]);
const read = (file) => fs.readFileSync(file, "utf8");
const neighbours = (file) => fs.readdirSync(dirname(file));

function sessionFile(content = OLD) {
  const folder = fs.mkdtempSync(join(tmpdir(), "sidekicks-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  fs.writeFileSync(join(folder, "s.jsonl"), content);
  return join(folder, "s.jsonl");
}

function intercept(method, replacement) {
  const spy = vi.spyOn(fs, method).mockImplementationOnce(replacement);
  onTestFinished(() => spy.mockRestore());
}

test("a kill at any step leaves the old file or the new one, and the next rewrite clears up", () => {
  const file = sessionFile();
  const left: string[] = [];
  for (let step = 0; ; step++) {
    fs.writeFileSync(file, OLD);
    const child = spawnSync(process.execPath, [join(import.meta.dirname, "killed-rewrite.ts"), file, `${step}`]);
    if (child.signal !== "SIGKILL") break;
    left.push(read(file));
    fs.writeFileSync(file, OLD);
    rewrite(file);
    expect([read(file), neighbours(file)]).toEqual([NEW, ["s.jsonl"]]);
  }
  expect(left.length).toBeGreaterThanOrEqual(5);
  expect([...new Set(left)]).toEqual([OLD, NEW]);
});

test.each([
  ["CRLF", '{"id":"a"}\r\n{"id":"b"}\r\n'],
  ["blank lines and a line that a crash cut", `${line("a")}\n{"id":"x","mess\n${line("b")}  \n`],
  ["other spacing", '{ "id": "a" }\n{"id" : "b"}\n'],
  ["lines longer than the buffer", line("a", { text: "中".repeat(300_000) }) + line("b", { text: "x".repeat(3e6) })],
])("the bytes before the thread stay as they are, with %s", (_name, head) => {
  const file = sessionFile(head + line("c").trim());
  expect(rewrite(file)).toEqual({ kind: "rewritten" });
  expect(read(file) === head + line("new")).toBe(true);
});

test.each([
  ["added at the end", OLD + line("d")],
  ["added before the thread", line("a") + line("x") + line("b") + line("c")],
  ["removed", line("a") + line("c")],
  ["cut off", line("a") + line("b")],
  ["added without an id", `${OLD}{}\n`],
])("a file with an entry %s is left alone", (_name, content) => {
  const file = sessionFile(content);
  expect(rewrite(file)).toEqual({ kind: "unsafe", reason: expect.stringContaining("another process") });
  expect(read(file)).toBe(content);
});

test("an entry that another process adds during the rewrite is not lost", () => {
  const file = sessionFile();
  intercept("truncateSync", () => fs.writeFileSync(file, OLD + line("d")));
  expect(rewrite(file).kind).toBe("unsafe");
  expect([read(file), neighbours(file)]).toEqual([OLD + line("d"), ["s.jsonl"]]);
});

test.each(["copyFileSync", "truncateSync", "appendFileSync", "renameSync"])("a failed %s leaves no trace", (method) => {
  const file = sessionFile();
  intercept(method, () => {
    throw new Error("ENOSPC");
  });
  expect(rewrite(file)).toEqual({ kind: "unsafe", reason: expect.stringContaining("ENOSPC") });
  expect([read(file), neighbours(file)]).toEqual([OLD, ["s.jsonl"]]);
});

test("a private file stays private, and a link stays a link", () => {
  const file = sessionFile();
  fs.chmodSync(file, 0o600);
  fs.symlinkSync(file, `${file}.link`);
  rewrite(`${file}.link`);
  expect([read(file), fs.statSync(file).mode & 0o777]).toEqual([NEW, 0o600]);
  expect(fs.lstatSync(`${file}.link`).isSymbolicLink()).toBe(true);
});
