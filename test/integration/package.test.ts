import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { useWorkspace } from "../support/harness.ts";
import { runPi } from "../support/pi-process.ts";
import { startTerminal } from "../support/pi-terminal.ts";
import { ROOT, writeFiles } from "../support/workspace.ts";

const run = promisify(execFile);

/** The sources as a clone has them: no dependencies and no bundle. */
function copySources(workspace) {
  const clone = join(workspace.home, "owner/pi-sidekicks");
  for (const name of ["package.json", "package-lock.json", "src", "scripts"]) {
    cpSync(join(ROOT, name), join(clone, name), { recursive: true });
  }
  return clone;
}

async function installAndOpen(workspace, source) {
  // npm needs the user's own registry settings and cache. Pi's folder stays the temporary one.
  const forNpm = Object.entries(process.env).filter(([name]) =>
    /^(HOME|npm_config_(registry|cache|userconfig)|NODE_EXTRA_CA_CERTS|\w+_proxy)$/i.test(name),
  );
  const env = { ...Object.fromEntries(forNpm), npm_config_prefer_offline: "true" };
  const installed = await runPi(workspace, ["install", source], { bare: true, env });
  expect(installed.code, installed.stderr).toBe(0);
  const terminal = await startTerminal(workspace, { bare: true });
  await terminal.submit("/sidekicks");
  return terminal.see("esc close");
}

test("a clone without its dependencies says so in one line, and Pi still answers", async () => {
  const workspace = await useWorkspace();
  const { stdout, stderr } = await runPi(workspace, ["-e", copySources(workspace), "-p", "hello"], { bare: true });
  expect(stderr).toMatch(/^pi-sidekicks is not set up: run "npm install .*npm run build" in .*\n$/);
  expect(stdout).toBe("ok\n");
});

test("a copy whose build is absent, incomplete or of another release builds itself", async () => {
  const workspace = await useWorkspace();
  const clone = copySources(workspace);
  symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"));
  for (const damage of [
    () => {},
    () => rmSync(join(clone, "dist/ui.js")),
    () => writeFiles(clone, { "dist/version": "0.0.1", "dist/session.js": "export {};" }),
  ]) {
    damage();
    const { stdout, stderr } = await runPi(workspace, ["-e", clone, "-p", "/sidekicks"], { bare: true });
    expect([stdout, stderr]).toEqual([expect.stringMatching(/^escalate: /), ""]);
    expect(existsSync(join(clone, "dist/ui.js"))).toBe(true);
  }
});

test("installs from a tarball, and draws its views", { timeout: 300_000 }, async () => {
  const workspace = await useWorkspace();
  const clone = copySources(workspace);
  symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"));
  const { stdout } = await run("npm", ["pack", "--silent"], { cwd: clone });
  const screen = await installAndOpen(workspace, `npm:pi-sidekicks@file:${join(clone, stdout.trim())}`);
  expect(screen).toContain("escalate");
});

test("installs from a git URL with ignore-scripts, and draws its views", { timeout: 300_000 }, async () => {
  const workspace = await useWorkspace({ settings: { npmCommand: ["npm", "--ignore-scripts"] } });
  const cwd = copySources(workspace);
  await run("git", ["init", "--quiet"], { cwd });
  await run("git", ["add", "."], { cwd });
  await run("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "Copy"], { cwd });
  const daemon = createServer({ pauseOnConnect: true }, (socket) => {
    const flags = ["--inetd", "--export-all", "--log-destination=none", `--base-path=${workspace.home}`];
    spawn("git", ["daemon", ...flags], { stdio: [socket, socket, "ignore"] }).on("exit", () => socket.destroy());
  });
  await once(daemon.listen(0, "127.0.0.1"), "listening");
  workspace.onClose(() => daemon.close());
  const screen = await installAndOpen(workspace, `git:git://127.0.0.1:${daemon.address().port}/owner/pi-sidekicks`);
  expect(screen).toContain("escalate");
});
