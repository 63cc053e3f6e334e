import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { saveSettings } from "../../../src/host/settings.ts";

function settingsFile(content?: string) {
  const folder = fs.mkdtempSync(join(tmpdir(), "sidekicks-"));
  vi.stubEnv("PI_CODING_AGENT_DIR", folder);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    fs.rmSync(folder, { recursive: true });
  });
  const path = join(folder, "settings.json");
  if (content !== undefined) fs.writeFileSync(path, content);
  return path;
}

const save = () => saveSettings([{ path: ["modelRoles", "roles", "fast", "model"], change: () => "a/m" }]);
const json = (path) => JSON.parse(fs.readFileSync(path, "utf8"));
const SAVED = { modelRoles: { roles: { fast: { model: "a/m" } } } };

test("saving keeps every other key, the indentation and the line ends", async () => {
  const text = (model) =>
    `${JSON.stringify({ z: 1, modelRoles: { roles: { fast: { model }, mine: {} } }, a: "é" }, null, "\t")}\n`.replaceAll(
      "\n",
      "\r\n",
    );
  const path = settingsFile(`\ufeff${text(null)}`);
  expect(await save()).toEqual({ kind: "saved" });
  expect(fs.readFileSync(path, "utf8")).toBe(text("a/m"));
});

test("saving keeps the user's spelling of a key", async () => {
  const path = settingsFile('{"ModelRoles.roles": {"Fast": {"model": null}}}');
  await save();
  expect(json(path)).toEqual({ "ModelRoles.roles": { Fast: { model: "a/m" } } });
});

test.each([
  ["a symbolic link", fs.symlinkSync, "{}"],
  ["a link to a missing file", fs.symlinkSync, undefined],
  ["a hard link", fs.linkSync, "{}"],
])("saving writes through %s", async (_name, link, content) => {
  const target = settingsFile(content);
  link(target, settingsFile());
  await save();
  expect(json(target)).toEqual(SAVED);
});

test.runIf(process.getuid?.() === 0)("saving as root keeps the file's owner and mode", async () => {
  const path = settingsFile("{}");
  fs.chownSync(path, 1234, 2345);
  fs.chmodSync(path, 0o640);
  await save();
  const { uid, gid, mode } = fs.statSync(path);
  expect([json(path), uid, gid, mode & 0o777]).toEqual([SAVED, 1234, 2345, 0o640]);
});

test("saving waits for Pi's lock, and keeps what its holder wrote", async () => {
  const path = settingsFile("{}");
  fs.mkdirSync(`${path}.lock`);
  const saving = save();
  expect(json(path)).toEqual({});
  fs.writeFileSync(path, '{"theme": "light"}');
  fs.rmdirSync(`${path}.lock`);
  await saving;
  expect(json(path)).toEqual({ theme: "light", ...SAVED });
});

test("the lock of a Pi that was killed blocks nothing", async () => {
  const path = settingsFile("{}");
  fs.mkdirSync(`${path}.lock`);
  fs.utimesSync(`${path}.lock`, 0, 0);
  await save();
  expect(json(path)).toEqual(SAVED);
});

test.each(['{ "a": 1, // note\n}', "[]", '{"modelRoles": {"roles": {"fast": "a/m:low"}}}'])(
  "%j is left as it is",
  async (content) => {
    const path = settingsFile(content);
    expect(await save()).toEqual({ kind: "failed", problem: expect.stringContaining(`${path} is unchanged`) });
    expect(fs.readFileSync(path, "utf8")).toBe(content);
  },
);
