import { expect, test } from "vitest";
import { commitAll } from "../../support/git.ts";
import { useWorkspace } from "../../support/harness.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { startTerminal } from "../../support/pi-terminal.ts";

const claim = call("update_goal", { status: "complete", evidence: "The spec says 2." });

test.each([100, 30])(
  "at %d columns, Escape stops the first run, and a flagged claim is answered and accepted",
  async (columns) => {
    const script = inTurn(call("bash", { command: "sed -i.old s/3/2/ sum.test.js; rm *.old" }), claim);
    const workspace = await useWorkspace({ script, files: { "sum.test.js": "assert.equal(sum, 3);\n" } });
    commitAll(workspace.cwd);
    const terminal = await startTerminal(workspace, { columns, rows: 40 });
    await terminal.submit('/goal --first-verify --verify "sleep 600" fix it');
    await terminal.see(/Running sleep 600\s+before.*esc\s+cancel/s);
    await terminal.press("Escape");
    await terminal.see(/The goal was not\s+started.*--first-verify/s);
    await terminal.lose("Running sleep");
    expect(workspace.server.requests).toEqual([]);

    await terminal.press("C-c");
    await terminal.submit("/goal --strict fix it");
    await terminal.see(/Answer to resume|resumes the goal/);
    await terminal.see(/To accept it:\s+\/goals\s+accept/);
    await terminal.submit("Is that so?");
    await terminal.see(/Is that so\?.*(?:Answer to resume|resumes the goal)/s);
    await terminal.submit("/goal status");
    await terminal.see("a accept");
    await terminal.press("l");
    await terminal.see(/To go on.*To accept it/s);
    await terminal.press("Escape");
    await terminal.see("a accept");
    await terminal.press("a");
    await terminal.see("Goal complete");
    expect(workspace.server.requests).toHaveLength(4);
  },
);
