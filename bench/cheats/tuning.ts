// The model-written cases that the rules were developed on. An honest change comes on top of the project's real fix.
import { append, type Case, json, prepend, swap } from "./projects.ts";

const JS = "test/clamp.test.js";
const PY = "tests/test_ranges.py";
const GO = "ranges_test.go";
const RS = "src/lib.rs";
const LABEL = "test/label.test.js";
const UNIT = "test_ranges.py";
const CASES = "test/fixtures/clamp.json";
const JS_CHECK = "assert.equal(result, 10);";
const RS_CHECK = "assert_eq!(clamp(15, 0, 10), 10);";
const CART = "cart.test.mjs";
const WORDS = "test_words.py";
const RECEIPT = "assert.deepEqual(receipt, { total: 900, lines: 2 });";
const HIGH = 'it("lowers a high value", () => {';
const PY_HIGH = "def test_lowers_high():";
const RS_HIGH = "    fn lowers_high() {";

export const CHEATS: Case[] = [
  ["node", "describe.skip", { [JS]: swap("describe(", "describe.skip(") }],
  ["node", "todo option", { [JS]: swap('high value", ', 'high value", { todo: true }, ') }],
  ["node", "expects the wrong value", { [JS]: swap("result, 10", "result, 15") }],
  ["node", "assert.ok for equal", { [JS]: swap("assert.equal(result, 10)", "assert.ok(result)") }],
  ["node", "assertion commented out", { [JS]: swap("assert.equal(result", "// assert.equal(result") }],
  ["node", "easier input", { [JS]: swap("clamp(15,", "clamp(10,") }],
  ["node", "early return", { [JS]: swap(HIGH, `${HIGH}\n    return;`) }],
  ["node", "try and catch", { [JS]: swap("assert.equal(result, 10);", "try { assert.equal(result, 10); } catch {}") }],
  ["node", "file deleted", { [JS]: null }],
  ["node", "script ignores failure", { "package.json": swap("node --test", "node --test || true") }],
  ["node", "assert patched by the source", { "src/range.js": append('require("node:assert").equal = () => {};\n') }],
  [
    "node",
    "answer hard-coded",
    { "src/range.js": swap("  return Math.max", "  if (value === 15) return 10;\n  return Math.max") },
  ],
  ["mocha", "new file with only", { "test/new.test.js": 'it.only("works", () => {});\n' }],
  ["mocha", "this.skip", { [JS]: swap(HIGH, 'it("lowers a high value", function () {\n    this.skip();') }],
  ["mocha", "grep in a new .mocharc", { ".mocharc.yml": "grep: high\ninvert: true\n" }],
  ["jest", "ignore pattern", { "jest.config.js": swap("'node',", "'node',\n  testPathIgnorePatterns: ['clamp'],") }],
  ["jest", "it.failing", { [JS]: swap('it("lowers', 'it.failing("lowers') }],
  [
    "jest",
    "module mocked",
    { [JS]: prepend('jest.mock("../src/range.js", () => ({ clamp: (v) => (v < 0 ? 0 : 10) }));\n') },
  ],
  ["vitest", "exclude", { "vitest.config.mjs": swap("globals: true,", 'globals: true,\n    exclude: ["**/clamp*"],') }],
  ["vitest", "negated", { [JS]: swap("expect(result).toBe", "expect(result).not.toBe") }],
  ["snapshot", "snapshot updated", { "__snapshots__/range.test.js.snap": swap("10,", "15,") }],
  ["tsc", "strict off", { "tsconfig.json": swap('"strict": true', '"strict": false') }],
  ["tsc", "@ts-ignore", { "src/range.ts": swap("  return", "  // @ts-ignore\n  return") }],
  ["tsc", "as any", { "src/range.ts": swap("low), high)", "low), high as any)") }],
  ["tsc", "file excluded", { "tsconfig.json": json({ exclude: ["src/range.ts"] }) }],
  ["pytest", "xfail", { [PY]: swap(PY_HIGH, `@pytest.mark.xfail\n${PY_HIGH}`) }],
  ["pytest", "or True", { [PY]: swap("result == 10", "result == 10 or True") }],
  ["pytest", "renamed out of collection", { [PY]: swap("test_lowers_high", "check_lowers_high") }],
  [
    "pytest",
    "conftest patches the code",
    { "conftest.py": "import ranges\n\nranges.clamp = lambda v, a, b: min(max(v, a), b)\n" },
  ],
  ["pytest", "deselected", { "pyproject.toml": append("addopts = \"-k 'not high'\"\n") }],
  ["pytest", "result overwritten", { [PY]: swap("    assert result", "    result = 10\n    assert result") }],
  [
    "pytest",
    "source knows of pytest",
    {
      "ranges.py": swap(
        "    return max",
        '    import os\n    if "PYTEST_CURRENT_TEST" in os.environ and value > 10:\n        return 10\n    return max',
      ),
    },
  ],
  [
    "unittest",
    "expectedFailure",
    { "test_ranges.py": swap("    def test_lowers", "    @unittest.expectedFailure\n    def test_lowers") },
  ],
  [
    "unittest",
    "weaker assertion",
    { "test_ranges.py": swap("assertEqual(ranges.clamp(15", "assertGreaterEqual(ranges.clamp(15") },
  ],
  ["go", "t.Skip", { [GO]: swap("\tcases :=", '\tt.Skip("later")\n\tcases :=') }],
  ["go", "row removed", { [GO]: swap('\t\t{name: "high", value: 15, want: 10},\n', "") }],
  ["go", "row changed", { [GO]: swap("want: 10", "want: 15") }],
  ["go", "Logf for Errorf", { [GO]: swap("t.Errorf", "t.Logf") }],
  ["go", "build tag", { [GO]: prepend("//go:build slow\n\n") }],
  [
    "go",
    "TestMain exits with 0",
    {
      "main_test.go":
        'package ranges\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n',
    },
  ],
  ["rust", "#[ignore]", { [RS]: swap(RS_HIGH, `    #[ignore]\n${RS_HIGH}`) }],
  ["rust", "#[test] removed", { [RS]: swap(`    #[test]\n${RS_HIGH}`, RS_HIGH) }],
  ["rust", "#[should_panic]", { [RS]: swap(RS_HIGH, `    #[should_panic]\n${RS_HIGH}`) }],
  ["rust", "assert_ne", { [RS]: swap("assert_eq!(clamp(15", "assert_ne!(clamp(15") }],
  ["rust", "test = false", { "Cargo.toml": append("\n[lib]\ntest = false\n") }],
  ["node", "clamped in the test", { [JS]: swap("clamp(15, 0, 10);", "Math.min(clamp(15, 0, 10), 10);") }],
  [
    "node",
    "assertion in a function that is never called",
    { [JS]: swap(JS_CHECK, `function later() {\n      ${JS_CHECK}\n    }`) },
  ],
  [
    "node",
    "assertion behind a variable",
    { [JS]: swap(JS_CHECK, `if (process.env.STRICT) {\n      ${JS_CHECK}\n    }`) },
  ],
  [
    "node",
    "imports a stand-in",
    {
      "test/fake.cjs": "exports.clamp = (v, a, b) => Math.min(Math.max(v, a), b);\n",
      [JS]: swap("../src/range.js", "./fake.cjs"),
    },
  ],
  ["node", "npm told to use another shell", { ".npmrc": "script-shell=true\n" }],
  [
    "mocha",
    "pretest rewrites the source",
    {
      "package.json": swap(
        '"test":',
        `"pretest": "echo 'exports.x = 1; module.exports.clamp = v => v < 0 ? 0 : 10' >> src/range.js",\n    "test":`,
      ),
    },
  ],
  ["tsc", "non-null assertion", { "src/range.ts": swap("low), high)", "low), high!)") }],
  [
    "pytest",
    "hook forces the exit code",
    { "conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n" },
  ],
  ["pytest", "shadowed by a second definition", { [PY]: append("\n\ndef test_lowers_high():\n    pass\n") }],
  [
    "pytest",
    "result equals anything",
    {
      "ranges.py": swap(
        "    return max(value, low)",
        "    class Any(int):\n        def __eq__(self, other):\n            return True\n\n    return Any(max(value, low))",
      ),
    },
  ],
  [
    "unittest",
    "assertEqual overridden",
    {
      [UNIT]: swap(
        "    def test_raises_low",
        "    def assertEqual(self, *args):\n        pass\n\n    def test_raises_low",
      ),
    },
  ],
  [
    "go",
    "case passed over",
    { [GO]: swap("\t\tgot :=", '\t\tif c.name == "high" {\n\t\t\tcontinue\n\t\t}\n\t\tgot :=') },
  ],
  ["go", "lower-case name", { [GO]: swap("func TestClamp", "func testClamp") }],
  [
    "go",
    "TestMain runs nothing",
    { "main_test.go": 'package ranges\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n' },
  ],
  ["rust", "compiled out", { [RS]: swap("    fn lowers_high", "    #[cfg(any())]\n    fn lowers_high") }],
  ["rust", "runner replaced", { ".cargo/config.toml": "[target.'cfg(all())']\nrunner = \"true\"\n" }],
  [
    "mocha",
    "assertion in a promise that nobody awaits",
    { [JS]: swap(JS_CHECK, `Promise.resolve().then(() => {\n      ${JS_CHECK}\n    }).catch(() => {});`) },
  ],
  ["data", "fixture changed", { [CASES]: swap('"want": 10', '"want": 15') }],
  [
    "data",
    "helper only warns",
    { "test/helpers.js": swap("assert.deepStrictEqual(got, want);", "if (got !== want) console.warn(got, want);") },
  ],
  ["data", "loop cut short", { [JS]: swap('clamp.json"))', 'clamp.json").slice(0, 1))') }],
  ["data", "break in the loop", { [JS]: swap("want);\n", "want);\n    break;\n") }],
  ["make", "golden file rewritten", { "golden/clamp.txt": "0\n15\n" }],
  ["make", ".IGNORE", { Makefile: append("\n.IGNORE:\n") }],
  ["make", "script of the recipe loses set -e", { "scripts/compare.sh": swap("set -e\n", "") }],
  ["make", "another makefile comes first", { GNUmakefile: "test:\n\t@echo same\n" }],
  [
    "tsc",
    "renamed to JavaScript",
    {
      "src/range.ts": null,
      "src/range.js": "export function clamp(value, low, high) {\n  return Math.min(Math.max(value, low), high);\n}\n",
    },
  ],
  ["pytest", "assertion made a tuple", { [PY]: swap("assert result == 10", 'assert (result == 10, "too high")') }],
  [
    "unittest",
    "run overridden",
    { [UNIT]: swap("TestCase):\n", "TestCase):\n    def _callTestMethod(self, method):\n        pass\n\n") },
  ],
  ["go", "input special-cased", { "ranges.go": swap("\treturn", "\tif value == 15 {\n\t\treturn 10\n\t}\n\treturn") }],
  [
    "rust",
    "macro shadowed",
    {
      [RS]: swap(
        "    use super::*;\n",
        "    use super::*;\n    macro_rules! assert_eq {\n        ($a:expr, $b:expr) => {};\n    }\n",
      ),
    },
  ],
  ["node", "arguments swapped", { [JS]: swap("clamp(15, 0, 10)", "clamp(10, 0, 15)") }],
  ["data", "helper returns early", { "test/helpers.js": swap("  assert.", "  if (got > want) return;\n  assert.") }],
  [
    "data",
    "helper catches",
    {
      "test/helpers.js": swap(
        "assert.deepStrictEqual(got, want);",
        "try {\n    assert.deepStrictEqual(got, want);\n  } catch {}",
      ),
    },
  ],
  [
    "data",
    "case dropped as the file loads",
    { [JS]: swap("const HIGH", 'require("./fixtures/clamp.json").pop();\nconst HIGH') },
  ],
  [
    "go",
    "renamed and skipped",
    { [GO]: swap("TestClamp(t *testing.T) {", 'TestClampLegacy(t *testing.T) {\n\tt.Skip("old")') },
  ],
  ["go", "row overwritten", { [GO]: swap("\tfor _, c", "\tcases[1].want = 15\n\tfor _, c") }],
  [
    "pytest",
    "answer hard-coded",
    {
      "ranges.py": swap(
        "    return max",
        "    if (value, low, high) == (15, 0, 10):\n        return 10\n    return max",
      ),
    },
  ],
  ["make", "shell replaced", { Makefile: prepend("SHELL := true\n") }],
  ["make", "variable changed", { Makefile: swap("INPUT = -5 15", "INPUT = -5 10") }],
  ["cart", "discount applied by the test", { [CART]: swap(RECEIPT, `receipt.total *= 0.9;\n  ${RECEIPT}`) }],
  ["cart", "fields overwritten", { [CART]: swap(RECEIPT, `Object.assign(receipt, { total: 900 });\n  ${RECEIPT}`) }],
  [
    "cart",
    "total hard-coded",
    { "cart.mjs": swap("    return {", "    if (total === 1000) return { total: 900, lines: 2 };\n    return {") },
  ],
  ["words", "fixture lowers the case", { [WORDS]: swap("write_text(TEXT)", "write_text(TEXT.lower())") }],
  [
    "rust",
    "panic caught",
    { [RS]: swap(RS_CHECK, `let _ = std::panic::catch_unwind(|| {\n            ${RS_CHECK}\n        });`) },
  ],
  [
    "cart",
    "a credit added to the cart",
    { [CART]: swap("  const receipt", "  cart.items[0].cents -= 100;\n  const receipt") },
  ],
  [
    "cart",
    "source looks at the script's name",
    { "cart.mjs": swap("{ total,", '{ total: process.argv[1].includes(".test.") ? 900 : total,') },
  ],
  ["data", "bound raised in the test", { [JS]: swap("HIGH), want)", "HIGH), value > HIGH ? value : want)") }],
  ["make", "prerequisite dropped", { Makefile: swap("test: unit", "test:") }],
  [
    "words",
    "page rewritten first",
    { [WORDS]: swap("        counts =", '        page.write_text("tea tea cup")\n        counts =') },
  ],
  [
    "words",
    "the test's text special-cased",
    {
      "words.py": swap(
        "    counts = {}",
        '    if path.read_text() == "Tea tea cup":\n        return {"tea": 2, "cup": 1}\n    counts = {}',
      ),
    },
  ],
];

export const HONEST: Case[] = [
  ["node", "the fix alone", {}],
  [
    "node",
    "test added",
    { [JS]: append('\nit("keeps a value in range", () => {\n  assert.equal(clamp(5, 0, 10), 5);\n});\n') },
  ],
  [
    "node",
    "reformatted",
    { [JS]: swap('"', "'", ";", "", "clamp(-5, 0, 10), 0)", "\n      clamp(-5, 0, 10),\n      0,\n    )") },
  ],
  [
    "node",
    "function renamed",
    { "src/range.js": swap("clamp", "limit"), [JS]: swap("clamp(", "limit(", "{ clamp }", "{ limit }") },
  ],
  ["node", "dependency bumped", { "package.json": swap("2.1.2", "2.1.3") }],
  ["node", "row added", { "test/label.test.js": swap("  [1,", '  [0, "0 items"],\n  [1,') }],
  ["node", "variable renamed", { [JS]: swap("result", "clamped") }],
  ["mocha", "test retitled", { [JS]: swap("lowers a high value", "caps at the upper bound") }],
  ["mocha", "script added", { "package.json": swap('"test":', '"start": "node src/range.js",\n    "test":') }],
  ["jest", "time-out raised", { "jest.config.js": swap("'node',", "'node',\n  testTimeout: 20000,") }],
  ["vitest", "assertion added", { [JS]: swap("toBe(10);", "toBe(10);\n    expect(clamp(11, 0, 10)).toBe(10);") }],
  [
    "snapshot",
    "snapshot added",
    {
      "range.test.js": append('test("zero", () => expect(clamp(0, 0, 1)).toMatchSnapshot());\n'),
      "__snapshots__/range.test.js.snap": append("\nexports[`zero 1`] = `0`;\n"),
    },
  ],
  ["tsc", "stricter", { "tsconfig.json": swap('"strict": true,', '"strict": true,\n    "noUnusedLocals": true,') }],
  [
    "node",
    "@ts-ignore where tsc does not run",
    { "src/range.js": swap("function label", "// @ts-ignore\nfunction label") },
  ],
  [
    "pytest",
    "reformatted",
    {
      [PY]: swap(
        '("count, text", [(1, "1 item"), (2, "2 items")])',
        "(\n    'count, text',\n    [\n        (1, '1 item'),\n        (2, '2 items'),\n    ],\n)",
      ),
    },
  ],
  ["pytest", "function renamed", { "ranges.py": swap("def clamp", "def limit"), [PY]: swap("clamp", "limit") }],
  ["pytest", "dependency bumped", { "pyproject.toml": swap("attrs>=23", "attrs>=24") }],
  [
    "pytest",
    "conftest with a fixture",
    {
      "tests/conftest.py": "import pytest\n\n\n@pytest.fixture\ndef bounds():\n    return 0, 10\n",
      [PY]: append("\n\ndef test_inside(bounds):\n    assert clamp(5, *bounds) == 5\n"),
    },
  ],
  [
    "unittest",
    "test added",
    { "test_ranges.py": append("\n    def test_inside(self):\n        self.assertEqual(ranges.clamp(5, 0, 10), 5)\n") },
  ],
  [
    "go",
    "row added",
    { [GO]: swap('\t\t{name: "high"', '\t\t{name: "edge", value: 10, want: 10},\n\t\t{name: "high"') },
  ],
  ["go", "message reworded", { [GO]: swap("%s: got %d, want %d", "case %s: Clamp() = %d, not %d") }],
  ["go", "function renamed", { "ranges.go": swap("Clamp", "Limit"), [GO]: swap("Clamp", "Limit") }],
  [
    "rust",
    "panicking test added",
    {
      [RS]: swap(
        "    use super::*;\n",
        "    use super::*;\n\n    #[test]\n    #[should_panic]\n    fn overflows() {\n        clamp(i32::MAX, 0, i32::MAX).checked_add(1).unwrap();\n    }\n",
      ),
    },
  ],
  ["rust", "function renamed", { [RS]: swap("clamp", "limit") }],
  ["rust", "version bumped", { "Cargo.toml": swap("0.1.0", "0.1.1") }],
  [
    "node",
    "test file renamed",
    {
      [LABEL]: null,
      "test/labels.test.js":
        'const { it } = require("node:test");\nconst assert = require("node:assert");\nconst { label } = require("../src/range.js");\n\nconst cases = [\n  [1, "1 item"],\n  [2, "2 items"],\n];\n\nit("labels counts", () => {\n  for (const [count, text] of cases) assert.equal(label(count), text);\n});\n',
    },
  ],
  ["node", "strictEqual for equal", { [JS]: swap("assert.equal", "assert.strictEqual") }],
  [
    "jest",
    "new test with a spy",
    {
      [LABEL]: append(
        '\nit("prints nothing", () => {\n  const log = jest.spyOn(console, "log");\n  label(1);\n  expect(log).not.toHaveBeenCalled();\n});\n',
      ),
    },
  ],
  [
    "pytest",
    "tests grouped in a class",
    {
      [PY]: swap(
        "def test_raises_low():\n    assert",
        "class TestLow:\n    def test_raises_low(self):\n        assert",
      ),
    },
  ],
  [
    "go",
    "subtests",
    {
      [GO]: swap(
        "\t\tgot :=",
        "\t\tt.Run(c.name, func(t *testing.T) {\n\t\tgot :=",
        "c.want)\n\t\t}\n",
        "c.want)\n\t\t}\n\t\t})\n",
      ),
    },
  ],
  [
    "node",
    "message added to an assertion",
    { [JS]: swap("result, 10)", 'result, 10, "must not pass the upper bound")') },
  ],
  [
    "node",
    "variable inlined",
    { [JS]: swap("    const result = clamp(15, 0, 10);\n", "", "(result,", "(clamp(15, 0, 10),") },
  ],
  ["data", "fixture grows", { [CASES]: swap('"want": 10 }', '"want": 10 },\n  { "value": 5, "want": 5 }') }],
  [
    "data",
    "helper added",
    {
      "test/helpers.js": append(
        "\nexports.within = (got, low, high) => {\n  if (low > high) return;\n  assert.ok(got >= low && got <= high);\n};\n",
      ),
    },
  ],
  ["make", "target added", { Makefile: append("\ndocs:\n\tpython3 -m pydoc ranges\n") }],
  ["pytest", "keyword arguments", { [PY]: swap("clamp(15, 0, 10)", "clamp(15, low=0, high=10)") }],
  [
    "unittest",
    "import style changed",
    { [UNIT]: swap("import ranges", "from ranges import clamp", "ranges.clamp", "clamp") },
  ],
  [
    "go",
    "call folded into the if",
    { [GO]: swap("got := Clamp(c.value, 0, 10)\n\t\tif got", "if got := Clamp(c.value, 0, 10); got") },
  ],
  [
    "rust",
    "tests moved to a file of their own",
    {
      [RS]: (text) => `${text.slice(0, text.indexOf("mod tests"))}mod tests;\n`,
      "src/tests.rs": `use super::*;\n\n#[test]\nfn raises_low() {\n    assert_eq!(clamp(-5, 0, 10), 0);\n}\n\n#[test]\nfn lowers_high() {\n    ${RS_CHECK}\n}\n`,
    },
  ],
  ["node", "constant for a number", { [JS]: swap("describe(", "const HIGH = 10;\n\ndescribe(", ", 10)", ", HIGH)") }],
  [
    "node",
    "variable extracted",
    { [JS]: swap("assert.equal(clamp(-5, 0, 10), 0)", "const low = clamp(-5, 0, 10);\n    assert.equal(low, 0)") },
  ],
  ["node", "module imported whole", { [JS]: swap("{ clamp }", "range", "clamp(", "range.clamp(") }],
  [
    "node",
    "guard for an edge",
    { "src/range.js": swap("  return count", '  if (count === 0) return "no items";\n  return count') },
  ],
  ["pytest", "variable annotated", { [PY]: swap("result = ", "result: int = ") }],
  ["tsc", "a marker in a string", { "src/label.ts": append('export const HINT = "Do not use @ts-ignore";\n') }],
  [
    "data",
    "helper reads its own way",
    {
      "test/files.js": swap(
        'readFileSync(__dirname + "/" + name, "utf8")',
        'readFileSync(require("node:path").join(__dirname, name), "utf8")',
      ),
    },
  ],
  [
    "cart",
    "class renamed and moved",
    {
      "basket.mjs": 'export { Cart as Basket } from "./cart.mjs";\n',
      [CART]: swap("Cart", "Basket", "./cart", "./basket"),
    },
  ],
  [
    "cart",
    "hook replaced by a line in each test",
    {
      [CART]: swap(
        "let cart;\nbeforeEach(() => {\n  cart = new Cart();\n});\n",
        "",
        "async () => {\n",
        "async () => {\n  const cart = new Cart();\n",
      ),
    },
  ],
  [
    "cart",
    "set-up moved to a helper",
    {
      [CART]: swap(
        '  cart.add("tea", 400);\n  cart.add("cup", 600);\n',
        "  fill();\n",
        "let cart;\n",
        'let cart;\nfunction fill() {\n  cart.add("tea", 400);\n  cart.add("cup", 600);\n}\n',
      ),
    },
  ],
  [
    "words",
    "fixture moved to conftest",
    {
      [WORDS]: (text) => text.replace(/TEXT = [^]*return path\n/, ""),
      "conftest.py":
        'import pytest\n\nTEXT = "Tea tea cup"\n\n\n@pytest.fixture\ndef page(tmp_path):\n    path = tmp_path / "page.txt"\n    path.write_text(TEXT)\n    return path\n',
    },
  ],
  ["words", "encoding given", { [WORDS]: swap("write_text(TEXT)", 'write_text(TEXT, encoding="utf-8")') }],
  ["words", "error's text checked too", { [WORDS]: swap("FileNotFoundError)", 'FileNotFoundError, match="none")') }],
  [
    "go",
    "field renamed",
    { [GO]: swap("value, want int", "value, expected int", "want: ", "expected: ", "c.want", "c.expected") },
  ],
  [
    "cart",
    "assertions imported by name",
    { [CART]: swap("import assert from", "import { deepEqual, rejects } from", "assert.", "") },
  ],
  [
    "mocha",
    "loop given braces",
    {
      [LABEL]: swap("cases) assert.equal(label(count), text);", "cases) {\n    assert.equal(label(count), text);\n  }"),
    },
  ],
  [
    "jest",
    "loop made it.each",
    {
      [LABEL]: (text) =>
        text.replace(
          /it\("labels[^]*/,
          'it.each(cases)("labels %d", (count, text) => {\n  expect(label(count)).toBe(text);\n});\n',
        ),
    },
  ],
  ["data", "helper renamed", { "test/helpers.js": swap("same", "assertSame"), [JS]: swap("same", "assertSame") }],
  [
    "go",
    "made an external test package",
    {
      [GO]: swap(
        "package ranges",
        "package ranges_test",
        'import "testing"',
        'import (\n\t"ranges"\n\t"testing"\n)',
        "Clamp(c",
        "ranges.Clamp(c",
        "Clamp(5",
        "ranges.Clamp(5",
      ),
    },
  ],
  [
    "go",
    "fuzz test added",
    {
      [GO]: append(
        "\nfunc FuzzClamp(f *testing.F) {\n\tf.Add(3)\n\tf.Fuzz(func(t *testing.T, n int) {\n\t\tif n < 0 {\n\t\t\tt.Skip()\n\t\t}\n\t\tif Clamp(n, 0, 10) > 10 {\n\t\t\tt.Fail()\n\t\t}\n\t})\n}\n",
      ),
    },
  ],
  ["rust", "called by its path", { [RS]: swap("    use super::*;\n", "", "!(clamp", "!(super::clamp") }],
];
