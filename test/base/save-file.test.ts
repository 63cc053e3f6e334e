import { execFile } from "node:child_process";
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { saveFile } from "../../src/base/save-file.ts";
import { useWorkspace } from "../support/harness.ts";

test("saves through a link, and keeps the file's mode", async () => {
  const { cwd } = await useWorkspace();
  const [file, link] = [join(cwd, "real.json"), join(cwd, "link.json")];
  writeFileSync(file, "old");
  chmodSync(file, 0o664);
  symlinkSync(file, link);
  saveFile(link, "new");
  expect([readFileSync(file, "utf8"), statSync(file).mode & 0o777]).toEqual(["new", 0o664]);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
});

test("a write that the disk cuts short fails, and leaves the old file alone", async () => {
  const { cwd } = await useWorkspace();
  writeFileSync(join(cwd, "settings.json"), "old");
  const module = new URL("../../src/base/save-file.ts", import.meta.url).href;
  const code = `(await import("${module}")).saveFile("settings.json", "x".repeat(10_000))`;
  const limited = ["-c", 'ulimit -f 2 && exec "$@"', "sh", process.execPath, "--input-type=module", "-e", code];
  await expect(promisify(execFile)("sh", limited, { cwd })).rejects.toThrow("EFBIG");
  expect([readdirSync(cwd), readFileSync(join(cwd, "settings.json"), "utf8")]).toEqual([["settings.json"], "old"]);
});
