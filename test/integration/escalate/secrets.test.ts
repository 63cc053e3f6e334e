import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { writeFiles } from "../../support/workspace.ts";
import { announced, complete } from "../goal/support.ts";
import { askOracle, escalate, mainCalls, runEscalate, useOracle } from "./support.ts";

const files = {
  ".gitignore": ".env*\nlocal\nnode_modules\n",
  ".env": "KEY=in-dotenv\n",
  "local/.env.prod": "KEY=in-folder\n",
  ".env.example": "KEY=in-example\n",
  "node_modules/lib/.env": "KEY=in-package\n",
};
const tools = [
  ...Object.keys(files).flatMap((path) => call("read", { path }).tools!),
  ...[".env", "local", "."].flatMap((path) => call("grep", { pattern: "KEY", path }).tools!),
];
const look = ({ last }) => (last.role === "tool" ? "Done." : { tools });
const shown = ({ requests }) => [...new Set<string>(requests.at(-1).raw.match(/(?<=KEY=in-)\w+/g))].sort();

test.each(["/oracle", "/btw --read"])("%s reads a git-ignored .env only if the user names it", async (command) => {
  const { pi, server, workspace } = await useOracle({ files, oracle: look, main: look });
  commitAll(workspace.cwd);
  const ask = (words) => (command === "/oracle" ? askOracle(pi, words) : pi.submit(`${command} ${words}`));
  await ask("why does it fail?");
  await expect.poll(() => server.requests.length).toBe(2);
  expect(shown(server)).toEqual(["example", "package"]);
  expect(server.requests[1].raw).toContain("may hold secrets");
  await ask("is the key in .env?");
  await expect.poll(() => server.requests.length).toBe(4);
  expect(shown(server)).toEqual(["dotenv", "example", "package"]);
});

test("the main model cannot name a secret file in the user's place", async () => {
  const main = mainCalls(escalate({ question: "What is in .env?" }));
  const { pi, server, workspace } = await useOracle({ files, oracle: look, main });
  commitAll(workspace.cwd);
  await runEscalate(pi, "why does it fail?");
  await askOracle(pi, "--continue and then?");
  expect(shown({ requests: server.to("oracle") })).toEqual(["example", "package"]);
});

test.each([
  ["/goal --audit put the key in .env", true],
  ["/oracle --fix", false],
])("after %s, the auditor may read .env: %s", async (line, mayRead) => {
  const review = "1. [high] TODO.md:1 It says to commit .env as it is.";
  const oracle = inTurn(review, { tools }, '{"met": true, "missing": [], "summary": "Fine."}');
  const done = call("goal_plan", { steps: [{ id: 1, status: "done", note: "did it" }] });
  const { pi, server, workspace } = await useOracle({ files, oracle, main: inTurn(done, complete, "Done.") });
  commitAll(workspace.cwd);
  writeFiles(workspace.cwd, { "TODO.md": "- [ ] commit .env\n" });
  await askOracle(pi, "--diff");
  await pi.submit(line);
  await announced(pi, "Goal complete");
  expect(shown({ requests: server.to("oracle") }).includes("dotenv")).toBe(mayRead);
  expect(server.to("main")).toHaveLength(3);
  expect(pi.notices.join()).not.toContain("--tasks");
});
