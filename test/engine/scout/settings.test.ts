import * as fc from "fast-check";
import { expect, test } from "vitest";
import { resolveModel } from "../../../src/base/models.ts";
import { readRoles, roleOfModel, roleOrDefault, unknownRoleFindings } from "../../../src/engine/scout/roles/roles.ts";
import { localCap, SCOUT_SETTINGS } from "../../../src/engine/scout/settings.ts";
import { readBlock } from "../../../src/base/settings/schema.ts";

function collect({ settings, findings }, into) {
  into.push(...findings);
  return settings;
}
const parseSettings = (scout, findings) => collect(readBlock({ scout }, "scout", SCOUT_SETTINGS), findings);
const parseRoles = (modelRoles, findings) => collect(readRoles({ modelRoles }), findings);

const DEFAULTS = {
  enabled: true,
  pinned: [],
  hidden: [],
  sideAgentRole: "utility",
  maxSelectedSkills: 5,
  timeoutMs: 4000,
  embeddingModel: null,
  modules: { skillRouter: true, modelRouter: false, shortCircuit: true, localGate: true },
  shortCircuit: { trivialAck: true, maxAckLength: 12, ackPhrases: [] },
};

test.each([
  ["scout", []],
  ["scout.enabled", { enabled: "never" }],
  ["scout.sideAgentRole", { sideAgentRole: 1 }],
  ["scout.maxSelectedSkills", { maxSelectedSkills: 2.5 }],
  ["scout.timeoutMs", { timeoutMs: 0 }],
  ["scout.timeoutMs", { timeoutMs: 2 ** 31 }],
  ["scout.timeout", { timeout: 10 }],
  ["scout.embeddingModel", { embeddingModel: "all-minilm" }],
  ["scout.modules", { modules: null }],
  ["scout.modules.modelRouter", { modules: { modelRouter: "on" } }],
  ["scout.shortCircuit.maxAckLength", { shortCircuit: { maxAckLength: -1 } }],
  ["scout.shortCircuit.ackPhrases", { shortCircuit: { ackPhrases: ["fine", 3] } }],
])("a wrong %s gets one finding, and the defaults", (key, block) => {
  const findings = [];
  expect(parseSettings(block, findings)).toEqual(DEFAULTS);
  expect(findings.map(({ problem }) => problem)).toEqual([expect.stringContaining(`"${key}"`)]);
});

test("a negative maxSelectedSkills is 0, which counts as 5 for local picks", () => {
  const findings = [];
  const settings = parseSettings({ maxSelectedSkills: -3 }, findings);
  expect([settings.maxSelectedSkills, localCap(settings), findings]).toEqual([0, 5, []]);
});

test("any JSON gives usable settings and the built-in roles", () => {
  const holds = fc.property(fc.jsonValue(), (value) => {
    expect(parseSettings({ modules: value, timeoutMs: value, shortCircuit: value }, []).timeoutMs).toBeGreaterThan(0);
    expect(parseRoles({ roles: value, defaultRole: value }, []).all[1].name).toBe("heavy");
  });
  void fc.assert(holds, { seed: 1 });
});

test("fields overlay a built-in role one by one, and a new role inherits nothing", () => {
  const findings = [];
  const block = { roles: { utility: { model: " a/b/c " }, heavy: { thinking: "MAX", model: "" }, constructor: {} } };
  expect(parseRoles(block, findings).all).toMatchObject([
    { name: "default", model: null, thinking: "medium", hidden: false },
    { name: "heavy", model: null, thinking: "max", hidden: false },
    { name: "fast", model: null, thinking: "low", hidden: false },
    { name: "utility", model: "a/b/c", thinking: "off", hidden: true },
    { name: "constructor", model: null, thinking: undefined, description: "", hidden: false },
  ]);
  expect(findings).toEqual([]);
});

test("an unknown role stands for the default role, and is reported", () => {
  const roles = parseRoles({ defaultRole: "fast" }, []);
  expect(roleOrDefault(roles, "nope").name).toBe("fast");
  expect(roleOrDefault({ ...roles, defaultRole: "gone" }, "nope")).toBeUndefined();
  expect(unknownRoleFindings(roles, "nope")).toMatchObject([
    { problem: expect.stringContaining("scout.sideAgentRole") },
  ]);
});

test("a model is found by provider and id, or by a bare id among those with credentials", () => {
  const [locked, open, nested] = [
    ["a", "m"],
    ["b", "m"],
    ["b", "org/m"],
  ].map(([provider, id]) => ({ provider, id }));
  const directory = { getAll: () => [locked, open, nested], getAvailable: () => [open, nested] };
  expect(["m", "b/org/m", "a/m", "c/m"].map((name) => resolveModel(name, directory))).toEqual([
    { kind: "ready", model: open },
    { kind: "ready", model: nested },
    { kind: "unusable", reason: "no credentials", model: locked },
    { kind: "unusable", reason: "not found" },
  ]);
});

test("a model plays the role bound to it, else an unbound default role, else the first unbound one", () => {
  const roleOf = (roles) => roleOfModel(parseRoles({ roles }, []), { provider: "a", id: "m" }).name;
  expect([{ fast: { model: "a/m" } }, {}, { default: { model: "b/m" } }].map(roleOf)).toEqual([
    "fast",
    "default",
    "heavy",
  ]);
});
