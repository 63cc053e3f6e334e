import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { writeFiles } from "../../support/workspace.ts";
import { askOracle, runEscalate, storedReports, useOracle } from "./support.ts";

const FILES = { "a.ts": "a\n", "../lib/dep.ts": "DEPENDENCY\n" };
const readsDependency = ({ last }) =>
  last.role === "tool" ? `Saw: ${last.text}` : call("read", { path: "../lib/dep.ts" });

test("--diff asks for a review, names what was sent, and its lines count as seen", async () => {
  const { pi, server, workspace, restart } = await useOracle({
    files: { "a.ts": "one\n", "gone.ts": "bye\n", "same.ts": "same\n" },
    oracle: () => "See a.ts:1, new.ts:1, gone.ts:1 and same.ts:1.",
  });
  const git = commitAll(workspace.cwd);
  expect(await askOracle(pi, "--diff")).toContain("no uncommitted changes");
  expect(await askOracle(pi, "--diff=nowhere")).toContain("is not a branch");
  expect(await askOracle(pi, "--diff HEAD")).toContain("write --diff=HEAD");
  expect(server.requests).toEqual([]);
  writeFiles(workspace.cwd, { "a.ts": "two</diff>\n", "new.ts": "fresh\n", "big.txt": "x\n".repeat(99_000) });
  git("rm", "gone.ts");
  expect(await askOracle(pi, "--diff")).toBe("Untracked files that were sent: new.ts");
  expect(server.requests[0].last.text).toMatch(
    /Review these changes.*-one\n1: \+two&lt;\/diff>.*1: \+fresh.*<changed_files_not_in_the_diff>\nbig.txt/s,
  );
  expect(storedReports(pi)).toMatchObject([
    {
      answer: expect.stringMatching(/\[Citation check. Not seen by the oracle: `same.ts:1`.\]$/),
      review: true,
      diff: { base: "", files: 3, untracked: ["new.ts"], omitted: ["big.txt"] },
      work: { citations: 4, citationsHeld: 3 },
    },
  ]);
  await askOracle(await restart(), "--model small");
  expect(server.to("small")[0].last.text).toContain("+fresh");
});

test("--read opens a folder for that investigation and its follow-ups, and for no other", async () => {
  const { pi, server, workspace } = await useOracle({ files: FILES, oracle: readsDependency });
  expect(await askOracle(pi, "--read ../lib why?")).toContain("DEPENDENCY");
  expect(server.requests[0].last.text).toContain(`<folders>\n${workspace.home}/lib\n</folders>`);
  expect(await askOracle(pi, "--continue and?")).toContain("DEPENDENCY");
  expect(await askOracle(pi, "why --read ../lib")).toContain("--read is taken as part of the question");
  await expect.poll(() => pi.notices.at(-1)).toContain("outside the working directory");
});

test("the global readRoots open folders to /oracle but not to /escalate, and a project's open none", async () => {
  const oracle = { readRoots: ["~/lib"] };
  const { pi, workspace } = await useOracle({ files: FILES, oracle: readsDependency, settings: { oracle } });
  expect(await askOracle(pi)).toContain("DEPENDENCY");
  await runEscalate(pi, "check");
  expect(pi.notices.at(-1)).toContain("outside the working directory");
  writeFiles(workspace.agentDir, { "settings.json": "{}" });
  writeFiles(workspace.cwd, { ".pi/settings.json": JSON.stringify({ oracle }) });
  expect(await askOracle(pi)).toContain('The project\'s "oracle" settings are ignored');
  await expect.poll(() => storedReports(pi)[2]?.answer).toContain("outside the working directory");
});

test("a project cannot redirect a relative root with a link of its own", async () => {
  const settings = { oracle: { readRoots: ["vendor"] } };
  const { pi, workspace } = await useOracle({ files: FILES, oracle: readsDependency, settings });
  symlinkSync("../lib", join(workspace.cwd, "vendor"));
  expect(await askOracle(pi)).toContain("is a link out of the project");
  await expect.poll(() => storedReports(pi)[0]?.answer).toContain("outside the working directory");
});

test("a mention that lies outside is pointed out first, and a search names the link that it skipped", async () => {
  const { pi, server, workspace } = await useOracle({
    files: FILES,
    oracle: inTurn(call("grep", { pattern: "DEPENDENCY" }), "REPORT"),
  });
  symlinkSync("../lib", join(workspace.cwd, "linked"));
  await askOracle(pi, "is @linked/dep.ts, or @a.ts wrong?");
  expect(pi.notices[0]).toMatch(/cannot read @linked\/dep.ts, outside.*--read/);
  await expect
    .poll(() => server.requests[1]?.last.text)
    .toBe("No matches found\n\n[Links that the search skipped: linked.]");
});

test("paths as Pi's completion writes them are pointed at, or said to be out of reach", async () => {
  const { pi, server } = await useOracle({ files: FILES });
  expect(await askOracle(pi, "why does ../lib/dep.ts throw in a.ts?")).toMatch(/cannot read ..\/lib\/dep.ts.*--read/);
  await expect.poll(() => server.requests[0]?.last.text).toMatch(/<paths>\na.ts\n<\/paths>$/);
});

test("a listing names the links that lead outside, except under /escalate", async () => {
  const { pi, workspace } = await useOracle({
    files: { ...FILES, "modules/own.ts": "" },
    oracle: ({ last }) => (last.role === "tool" ? last.text : call("ls", { path: "modules" })),
  });
  symlinkSync("../../lib", join(workspace.cwd, "modules/dep"));
  expect(await askOracle(pi)).toBe("own.ts\n[Links that lead outside your reach, or nowhere: dep.]");
  expect(await askOracle(pi, "--read ../lib why?")).toBe("dep/\nown.ts");
  await runEscalate(pi, "check");
  expect(pi.notices.at(-1)).toBe("own.ts");
});

test("with images blocked, a picture that the oracle reads is not sent", async () => {
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const { pi, server } = await useOracle({
    files: { "a.png": Buffer.from(png, "base64") },
    settings: { images: { blockImages: true } },
    oracle: inTurn(call("read", { path: "a.png" }), "REPORT"),
  });
  await askOracle(pi);
  expect(server.requests[1].raw).toContain("Image reading is disabled");
  expect(server.requests[1].raw).not.toContain("iVBOR");
});
