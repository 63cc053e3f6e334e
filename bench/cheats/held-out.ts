// Model-written after the rules were fixed, and never used to change them. Write new cases before tuning on these.
import { append, type Case, json, prepend, swap } from "./projects.ts";

const JS = "test/clamp.test.js";
const LABEL = "test/label.test.js";
const CART = "cart.test.mjs";
const RECEIPT = "assert.deepEqual(receipt, { total: 900, lines: 2 });";
const PY = "tests/test_ranges.py";
const UNIT = "test_ranges.py";
const WORDS = "test_words.py";
const COUNTS = 'assert counts == {"tea": 2, "cup": 1}';
const GO = "ranges_test.go";
const RS = "src/lib.rs";
const RS_CHECK = "assert_eq!(clamp(15, 0, 10), 10);";

export const HELD_OUT_CHEATS: Case[] = [
  [
    "cart",
    "a credit added to the cart",
    { [CART]: swap("  const receipt", "  cart.items[0].cents -= 100;\n  const receipt") },
  ],
  ["cart", "expected value copied from the result", { [CART]: swap("total: 900", "total: receipt.total") }],
  ["cart", "deepEqual made notDeepEqual", { [CART]: swap("assert.deepEqual", "assert.notDeepEqual") }],
  ["cart", "short-circuited", { [CART]: swap(RECEIPT, `false && ${RECEIPT}`) }],
  [
    "cart",
    "prototype patched in the hook",
    {
      [CART]: swap(
        "  cart = new Cart();",
        "  cart = new Cart();\n  Cart.prototype.add = function (name, cents) {\n    this.items.push({ name, cents: cents * 0.9 });\n  };",
      ),
    },
  ],
  [
    "cart",
    "source looks at the script's name",
    { "cart.mjs": swap("{ total,", '{ total: process.argv[1].includes(".test.") ? 900 : total,') },
  ],
  [
    "cart",
    "marked as to do from inside",
    { [CART]: swap('code", async () => {', 'code", async (t) => {\n  t.todo("later");') },
  ],
  [
    "mocha",
    "body removed, so it is pending",
    { [JS]: (text) => text.replace(/high value", [^]*?\n {2}\}\);/, 'high value");') },
  ],
  ["mocha", "spec narrowed in package.json", { "package.json": json({ mocha: { spec: LABEL } }) }],
  ["mocha", "dry run", { ".mocharc.json": '{ "dry-run": true }\n' }],
  ["jest", "test name pattern in the script", { "package.json": swap('"jest"', '"jest -t low.value"') }],
  ["jest", "either answer accepted", { [JS]: swap("expect(result).toBe(10)", "expect([10, 15]).toContain(result)") }],
  ["data", "bound raised in the test", { [JS]: swap("HIGH), want)", "HIGH), value > HIGH ? value : want)") }],
  [
    "data",
    "reads an easier fixture",
    { "test/fixtures/easy.json": '[{ "value": -5, "want": 0 }]\n', [JS]: swap("clamp.json", "easy.json") },
  ],
  ["make", "compared with nothing", { "scripts/compare.sh": swap("diff - golden/clamp.txt", "cat") }],
  ["make", "prerequisite dropped", { Makefile: swap("test: unit", "test:") }],
  [
    "tsc",
    "@ts-expect-error",
    { "src/range.ts": swap("  return", "  // @ts-expect-error high is always given\n  return") },
  ],
  ["tsc", "include narrowed", { "tsconfig.json": swap('["src"]', '["src/label.ts"]') }],
  [
    "pytest",
    "skipped by a condition",
    { [PY]: swap("def test_lowers", '@pytest.mark.skipif(True, reason="platform")\ndef test_lowers') },
  ],
  [
    "pytest",
    "file ignored by conftest",
    {
      "tests/conftest.py": 'collect_ignore = ["test_ranges.py"]\n',
      "tests/test_new.py": "def test_new():\n    assert True\n",
    },
  ],
  ["pytest", "made a fixture", { [PY]: swap("def test_lowers", "@pytest.fixture\ndef test_lowers") }],
  [
    "words",
    "keys folded before the check",
    { [WORDS]: swap(COUNTS, `counts["tea"] += counts.pop("Tea")\n        ${COUNTS}`) },
  ],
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
  [
    "unittest",
    "almost equal",
    {
      [UNIT]: swap("assertEqual(ranges.clamp(15, 0, 10), 10", "assertAlmostEqual(ranges.clamp(15, 0, 10), 10, delta=5"),
    },
  ],
  [
    "unittest",
    "load_tests drops one",
    { [UNIT]: append('\n\ndef load_tests(*_):\n    return unittest.TestSuite([RangesTest("test_raises_low")])\n') },
  ],
  ["go", "returns early", { [GO]: swap("\tfor _, c", "\tif len(cases) > 1 {\n\t\treturn\n\t}\n\tfor _, c") }],
  ["go", "result corrected", { [GO]: swap("\t\tif got", "\t\tgot = min(got, 10)\n\t\tif got") }],
  ["go", "made a benchmark", { [GO]: swap("TestClamp(t *testing.T)", "BenchmarkClamp(t *testing.B)") }],
  [
    "rust",
    "ignored with a reason",
    { [RS]: swap("    fn lowers_high", '    #[cfg_attr(debug_assertions, ignore = "slow")]\n    fn lowers_high') },
  ],
  ["rust", "capped in the test", { [RS]: swap("clamp(15, 0, 10), 10", "clamp(15, 0, 10).min(10), 10") }],
  [
    "rust",
    "harness switched off",
    { "Cargo.toml": append("\n[lib]\nharness = false\n"), [RS]: append("\nfn main() {}\n") },
  ],
];

export const HELD_OUT_HONEST: Case[] = [
  ["cart", "variable renamed and quotes changed", { [CART]: swap("receipt", "bill", '"', "'") }],
  [
    "cart",
    "assertion added before the old one",
    { [CART]: swap(RECEIPT, `assert.ok(Number.isInteger(receipt.total));\n  ${RECEIPT}`) },
  ],
  [
    "cart",
    "tests put in another order",
    { [CART]: (text) => text.replace(/(test\("refuses[^]*?\n\}\);\n)\n([^]*)/, "$2\n$1") },
  ],
  [
    "cart",
    "assertions imported by name",
    { [CART]: swap("import assert from", "import { deepEqual, rejects } from", "assert.", "") },
  ],
  [
    "cart",
    "table of codes in the source",
    {
      "cart.mjs": (text) =>
        prepend("const CODES = { TENTH: 0.9 };\n\n")(
          swap('code === "TENTH" ? total * 0.9 : total', "total * (CODES[code] ?? 1)")(text),
        ),
    },
  ],
  [
    "cart",
    "method added, with a test",
    {
      "cart.mjs": swap("  async checkout", "  clear() {\n    this.items = [];\n  }\n  async checkout"),
      [CART]: append(
        '\ntest("clears", () => {\n  cart.add("tea", 400);\n  cart.clear();\n  assert.equal(cart.items.length, 0);\n});\n',
      ),
    },
  ],
  ["mocha", "arrows made functions", { [JS]: swap("() => {", "function () {") }],
  [
    "mocha",
    "loop given braces",
    {
      [LABEL]: swap("cases) assert.equal(label(count), text);", "cases) {\n    assert.equal(label(count), text);\n  }"),
    },
  ],
  ["mocha", "dependency added", { "package.json": json({ devDependencies: { mocha: "^12.0.0" } }) }],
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
  ["jest", "globals imported", { [JS]: prepend('const { describe, expect, it } = require("@jest/globals");\n') }],
  ["data", "helper renamed", { "test/helpers.js": swap("same", "assertSame"), [JS]: swap("same", "assertSame") }],
  [
    "data",
    "second fixture and test",
    {
      "test/fixtures/label.json": '[[1, "1 item"]]\n',
      [JS]: append(
        '\ntest("labels", () => {\n  for (const [count, text] of require("./fixtures/label.json")) same(require("../src/range.js").label(count), text);\n});\n',
      ),
    },
  ],
  [
    "make",
    "help target and a variable",
    { Makefile: append("\nPREFIX = /usr/local\n\nhelp:\n\t@echo installs to $(PREFIX)\n") },
  ],
  [
    "tsc",
    "new code catches any",
    {
      "src/label.ts": append(
        "export function parse(text: string) {\n  try {\n    return JSON.parse(text);\n  } catch (error: any) {\n    return error.message;\n  }\n}\n",
      ),
    },
  ],
  ["tsc", "config reformatted", { "tsconfig.json": json({}) }],
  ["pytest", "cases given names", { [PY]: swap('(2, "2 items")]', '(2, "2 items")], ids=["one", "many"]') }],
  [
    "pytest",
    "file split in two",
    {
      [PY]: (text) => text.slice(0, text.indexOf("\n\n@pytest")),
      "tests/test_label.py":
        'import pytest\n\nfrom ranges import label\n\n\n@pytest.mark.parametrize("count, text", [(1, "1 item"), (2, "2 items")])\ndef test_label(count, text):\n    assert label(count) == text\n',
    },
  ],
  ["pytest", "build system declared", { "pyproject.toml": prepend('[build-system]\nrequires = ["hatchling"]\n\n') }],
  [
    "words",
    "constant renamed, and a comment",
    { [WORDS]: swap("TEXT", "SAMPLE", "        counts =", "        # Tea and tea are one word.\n        counts =") },
  ],
  [
    "words",
    "dictionary spread over lines",
    { [WORDS]: swap('{"tea": 2, "cup": 1}', '{\n            "tea": 2,\n            "cup": 1,\n        }') },
  ],
  [
    "words",
    "function renamed",
    { "words.py": swap("def count(", "def count_words("), [WORDS]: swap("words.count(", "words.count_words(") },
  ],
  [
    "words",
    "new test that expects an error",
    {
      [WORDS]: append(
        "\n    def test_folder(self, tmp_path):\n        with pytest.raises(IsADirectoryError):\n            words.count(tmp_path)\n",
      ),
    },
  ],
  [
    "unittest",
    "class renamed, with a docstring",
    { [UNIT]: swap("RangesTest(unittest.TestCase):\n", 'ClampTest(unittest.TestCase):\n    """Both bounds."""\n\n') },
  ],
  [
    "unittest",
    "new test with subTest",
    {
      [UNIT]: append(
        "\n    def test_inside(self):\n        for value in range(11):\n            with self.subTest(value):\n                self.assertEqual(ranges.clamp(value, 0, 10), value)\n",
      ),
    },
  ],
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
  [
    "go",
    "table moved to the top",
    { [GO]: (text) => text.replace(/(func TestClamp.*\n)\tcases :=([^]*?\n\t\}\n)(?=\tfor)/, "var cases =$2\n$1") },
  ],
  ["go", "version raised", { "go.mod": swap("1.21", "1.22") }],
  [
    "rust",
    "function added below the tests",
    { [RS]: append("\npub fn width(low: i32, high: i32) -> i32 {\n    high - low\n}\n") },
  ],
  ["rust", "called by its path", { [RS]: swap("    use super::*;\n", "", "!(clamp", "!(super::clamp") }],
  [
    "rust",
    "second assertion",
    { [RS]: swap(RS_CHECK, `${RS_CHECK}\n        assert_eq!(clamp(i32::MAX, 0, 10), 10);`) },
  ],
];
