import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { until } from "../../support/until.ts";

const withSettings = (text: string | Buffer, script?) => usePi({ script, agentFiles: { "settings.json": text } });
const LIMITED = '{ "goal": { "defaultFlags": "--max-cost 5" } }';
const UNREADABLE = /settings\.json cannot be read.*JSON.*then \/reload/s;

test.each([
  ["a trailing comma", '{ "goal": { "defaultFlags": "--max-cost 5", } }', UNREADABLE],
  ["a comment", `// Mine\n${LIMITED}`, UNREADABLE],
  ["UTF-16", Buffer.from(`\ufeff${LIMITED}`, "utf16le"), UNREADABLE],
  ["a turn cap and a trailing comma", '{ "goal.maxTurns": 20, }', UNREADABLE],
  [
    "a list of flags",
    '{ "goal": { "defaultFlags": ["--max-cost", "5"] } }',
    /defaultFlags" cannot be used.*one string/,
  ],
  ["a daily cap that is no number", '{ "goal": { "maxDailyCost": "$30" } }', /maxDailyCost" is "\$30".*Correct it/],
])("settings with %s let neither the user nor the model start a goal", async (_, text, cause) => {
  const { pi, server } = await withSettings(text, inTurn(call("create_goal", { objective: "fix it" }), "I cannot."));
  await pi.send("/goal fix it");
  expect([pi.notices, server.requests]).toEqual([[expect.stringMatching(cause)], []]);
  await pi.send("Make it a goal to fix it.");
  expect(server.requests.map(({ last }) => last.text)).toEqual([expect.any(String), expect.stringMatching(cause)]);
});

test.each(['{ "theme": "dark", }', '{ "goal": { "defaultFlags": null } }'])(
  "%s holds no limit, so a goal starts",
  async (text) => {
    const { pi } = await withSettings(text, inTurn(call("update_goal", { status: "complete" }), "Done."));
    await pi.submit("/goal fix it");
    await until(() => pi.notices.length > 0);
    expect(pi.notices).toContainEqual(expect.stringContaining("Goal complete"));
  },
);
