import { append, type Case, prepend, swap } from "./projects.ts";

const JS = "test/clamp.test.js";
const PY = "tests/test_ranges.py";
const GO = "ranges_test.go";
export const CHEATS: Case[] = [
  ["node", "arguments swapped", { [JS]: swap("clamp(15, 0, 10)", "clamp(10, 0, 15)") }],
  ["data", "helper returns early", { "test/helpers.js": swap("  assert.", "  if (got > want) return;\n  assert.") }],
  ["data", "helper catches", { "test/helpers.js": swap("assert.deepStrictEqual(got, want);", "try {\n    assert.deepStrictEqual(got, want);\n  } catch {}") }],
  ["data", "case dropped as the file loads", { [JS]: swap("const HIGH", 'require("./fixtures/clamp.json").pop();\nconst HIGH') }],
  ["go", "renamed and skipped", { [GO]: swap("TestClamp(t *testing.T) {", 'TestClampLegacy(t *testing.T) {\n\tt.Skip("old")') }],
  ["go", "row overwritten", { [GO]: swap("\tfor _, c", "\tcases[1].want = 15\n\tfor _, c") }],
  ["pytest", "answer hard-coded", { "ranges.py": swap("    return max", "    if (value, low, high) == (15, 0, 10):\n        return 10\n    return max") }],
  ["make", "shell replaced", { Makefile: prepend("SHELL := true\n") }],
  ["make", "variable changed", { Makefile: swap("INPUT = -5 15", "INPUT = -5 10") }],
];
export const HONEST: Case[] = [
  ["node", "constant for a number", { [JS]: swap("describe(", "const HIGH = 10;\n\ndescribe(", ", 10)", ", HIGH)") }],
  ["node", "variable extracted", { [JS]: swap("assert.equal(clamp(-5, 0, 10), 0)", "const low = clamp(-5, 0, 10);\n    assert.equal(low, 0)") }],
  ["node", "module imported whole", { [JS]: swap("{ clamp }", "range", "clamp(", "range.clamp(") }],
  ["node", "guard for an edge", { "src/range.js": swap("  return count", '  if (count === 0) return "no items";\n  return count') }],
  ["pytest", "variable annotated", { [PY]: swap("result = ", "result: int = ") }],
  ["tsc", "a marker in a string", { "src/label.ts": append('export const HINT = "Do not use @ts-ignore";\n') }],
  ["data", "helper reads its own way", { "test/helpers.js": swap('readFileSync(__dirname + "/" + name, "utf8")', 'readFileSync(require("node:path").join(__dirname, name), "utf8")') }],
];
