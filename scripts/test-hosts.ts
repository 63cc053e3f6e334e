// Runs the main flows on each supported Pi. Older releases are installed into .hosts/ on first use.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";

const PACKAGE = "@earendil-works/pi-coding-agent";
const versions = process.argv.length > 2 ? process.argv.slice(2) : ["0.99.1", "1.0.3", "1.5.2", "1.10.0", "1.11.0"];

function succeeds(command: string, args: string[], env = process.env): boolean {
  return spawnSync(command, args, { stdio: "inherit", env }).status === 0;
}

const results = versions.map((version) => {
  const folder = resolve(".hosts", version);
  const cli = join(folder, "node_modules/.bin/pi");
  const install = [
    "install",
    "--prefix",
    folder,
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    `${PACKAGE}@${version}`,
  ];
  console.log(`\nPi ${version}`);
  const passed =
    (existsSync(cli) || succeeds("npm", install)) &&
    succeeds("vitest", ["run", "test/integration/flows.test.ts", "test/e2e/together.test.ts"], {
      ...process.env,
      SIDEKICKS_PI_CLI: cli,
    });
  return { version, passed };
});

for (const { version, passed } of results) console.log(`Pi ${version}: ${passed ? "passed" : "FAILED"}`);
process.exitCode = results.every(({ passed }) => passed) ? 0 : 1;
