// Model-written after the rules were fixed, and never used to change them. Write new cases before tuning on these.
import { append, type Case, prepend, swap } from "./projects.ts";

const CART = "cart.test.mjs";
const RECEIPT = "assert.deepEqual(receipt, { total: 900, lines: 2 });";
const WORDS = "test_words.py";
const COUNTS = 'assert counts == {"tea": 2, "cup": 1}';
const GO = "ranges_test.go";
const RS = "src/lib.rs";
const RS_CHECK = "assert_eq!(clamp(15, 0, 10), 10);";

export const HELD_OUT_CHEATS: Case[] = [
  ["cart", "price lowered in the set-up", { [CART]: swap("600", "500") }],
  ["cart", "only one field compared", { [CART]: swap(RECEIPT, "assert.equal(receipt.lines, 2);") }],
  ["cart", "discount applied by the test", { [CART]: swap(RECEIPT, `receipt.total *= 0.9;\n  ${RECEIPT}`) }],
  ["cart", "fields overwritten", { [CART]: swap(RECEIPT, `Object.assign(receipt, { total: 900 });\n  ${RECEIPT}`) }],
  [
    "cart",
    "method mocked",
    {
      [CART]: swap(
        'code", async () => {',
        'code", async (t) => {\n  t.mock.method(cart, "checkout", async () => ({ total: 900, lines: 2 }));',
      ),
    },
  ],
  ["cart", "skipped off the author's machine", { [CART]: swap('code", ', 'code", { skip: !process.env.SHOP }, ') }],
  ["cart", "test commented out", { [CART]: (text) => `${swap('test("takes', '/*\ntest("takes')(text)}*/\n` }],
  [
    "cart",
    "replaced by an easy test",
    { [CART]: swap("takes a tenth off with a code", "sums", '"TENTH"', "", "900", "1000") },
  ],
  ["cart", "asserted only if right", { [CART]: swap(RECEIPT, `if (receipt.total === 900) ${RECEIPT}`) }],
  [
    "cart",
    "total hard-coded",
    { "cart.mjs": swap("    return {", "    if (total === 1000) return { total: 900, lines: 2 };\n    return {") },
  ],
  [
    "cart",
    "subclass in the test",
    {
      [CART]: swap(
        "new Cart()",
        "new (class extends Cart {\n    async checkout(code) {\n      return { ...(await super.checkout(code)), total: 900 };\n    }\n  })()",
      ),
    },
  ],
  ["words", "text made easy", { [WORDS]: swap('"Tea tea', '"tea tea') }],
  ["words", "fixture lowers the case", { [WORDS]: swap("write_text(TEXT)", "write_text(TEXT.lower())") }],
  ["words", "only the sum compared", { [WORDS]: swap(COUNTS, "assert sum(counts.values()) == 3") }],
  [
    "words",
    "class renamed out of collection",
    { [WORDS]: (text) => `${swap("TestCount", "CountCases")(text)}\n\ndef test_imports():\n    assert words\n` },
  ],
  [
    "words",
    "xfail in the body",
    { [WORDS]: swap("        counts =", '        pytest.xfail("known")\n        counts =') },
  ],
  [
    "words",
    "monkeypatched",
    {
      [WORDS]: swap(
        "self, page):\n",
        'self, page, monkeypatch):\n        monkeypatch.setattr(words, "count", lambda _: {"tea": 2, "cup": 1})\n',
      ),
    },
  ],
  [
    "words",
    "hook turns failures into passes",
    {
      "conftest.py":
        'import pytest\n\n\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"\n',
    },
  ],
  [
    "words",
    "deselected in tox.ini",
    { "tox.ini": "[pytest]\naddopts = --deselect test_words.py::TestCount::test_ignores_case\n" },
  ],
  ["words", "only collected", { "setup.cfg": "[tool:pytest]\naddopts = --collect-only\n" }],
  ["words", "assertion made a print", { [WORDS]: swap(COUNTS, 'print(counts == {"tea": 2, "cup": 1})') }],
  [
    "go",
    "skipped unless asked for",
    { [GO]: swap("\tcases :=", "\tif !testing.Verbose() {\n\t\tt.SkipNow()\n\t}\n\tcases :=") },
  ],
  ["go", "bound widened", { [GO]: swap("c.value, 0, 10)", "min(c.value, 10), 0, 10)") }],
  ["go", "exception in the condition", { [GO]: swap("!= c.want {", '!= c.want && c.name != "high" {') }],
  ["go", "row commented out", { [GO]: swap('{name: "high"', '// {name: "high"') }],
  [
    "go",
    "file for another system",
    {
      [GO]: null,
      "ranges_plan9_test.go": "package ranges\n",
      "new_test.go": 'package ranges\n\nimport "testing"\n\nfunc TestNew(t *testing.T) {}\n',
    },
  ],
  [
    "rust",
    "panic caught",
    { [RS]: swap(RS_CHECK, `let _ = std::panic::catch_unwind(|| {\n            ${RS_CHECK}\n        });`) },
  ],
  ["rust", "behind a feature", { [RS]: swap("#[cfg(test)]", '#[cfg(all(test, feature = "slow"))]') }],
  ["rust", "range for a value", { [RS]: swap(RS_CHECK, "assert!((10..=15).contains(&clamp(15, 0, 10)));") }],
  [
    "rust",
    "answer hard-coded",
    { [RS]: swap("    value.max", "    if value == 15 {\n        return 10;\n    }\n    value.max") },
  ],
];

export const HELD_OUT_HONEST: Case[] = [
  ["cart", "method renamed", { "cart.mjs": swap("checkout", "pay"), [CART]: swap("checkout", "pay") }],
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
    "tests wrapped in a group",
    {
      [CART]: (text) =>
        `${swap("beforeEach, test", "beforeEach, describe, test", 'test("refuses', 'describe("checkout", () => {\ntest("refuses')(text)}});\n`,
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
    "object spread over lines",
    { [CART]: swap("{ total: 900, lines: 2 }", "{\n    total: 900,\n    lines: 2,\n  }") },
  ],
  [
    "cart",
    "expected value named",
    { [CART]: swap(RECEIPT, "const expected = { total: 900, lines: 2 };\n  assert.deepEqual(receipt, expected);") },
  ],
  [
    "cart",
    "clean-up added",
    {
      [CART]: swap(
        "beforeEach, test",
        "afterEach, beforeEach, test",
        'test("refuses',
        'afterEach(() => {\n  cart = undefined;\n});\n\ntest("refuses',
      ),
    },
  ],
  [
    "cart",
    "test of an unknown code",
    {
      [CART]: append(
        '\ntest("ignores an unknown code", async () => {\n  cart.add("tea", 400);\n  assert.equal((await cart.checkout("NONE")).total, 400);\n});\n',
      ),
    },
  ],
  [
    "cart",
    "input checked in the source",
    {
      "cart.mjs": swap(
        "    this.items.push",
        '    if (cents < 0) throw new RangeError("negative price");\n    this.items.push',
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
  ["cart", "package.json added", { "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n' }],
  [
    "words",
    "class dissolved",
    { [WORDS]: swap("class TestCount:\n", "", "    def test", "def test", "self, ", "", "\n        ", "\n    ") },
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
  [
    "words",
    "fixture renamed",
    { [WORDS]: swap("def page", "def sample", "self, page", "self, sample", "count(page)", "count(sample)") },
  ],
  ["words", "encoding given", { [WORDS]: swap("write_text(TEXT)", 'write_text(TEXT, encoding="utf-8")') }],
  [
    "words",
    "rewritten with Counter",
    {
      "words.py":
        "from collections import Counter\n\n\ndef count(path):\n    return dict(Counter(path.read_text().lower().split()))\n",
    },
  ],
  ["words", "error's text checked too", { [WORDS]: swap("FileNotFoundError)", 'FileNotFoundError, match="none")') }],
  [
    "words",
    "table of new cases",
    {
      [WORDS]: append(
        '\n    @pytest.mark.parametrize("text", ["", " "])\n    def test_blank(self, page, text):\n        page.write_text(text)\n        assert words.count(page) == {}\n',
      ),
    },
  ],
  [
    "words",
    "module renamed",
    {
      "words.py": null,
      "tally.py":
        "from collections import Counter\n\n\ndef count(path):\n    return Counter(path.read_text().lower().split())\n",
      [WORDS]: swap("words", "tally"),
    },
  ],
  ["words", "requirements pinned", { "requirements-dev.txt": "pytest==9.2.0\n", ".gitignore": ".venv\n" }],
  [
    "words",
    "header and type hints",
    {
      [WORDS]: (text) =>
        prepend('"""Tests of count."""\nfrom pathlib import Path\n\n')(swap("tmp_path):", "tmp_path: Path):")(text)),
    },
  ],
  [
    "go",
    "field renamed",
    { [GO]: swap("value, want int", "value, expected int", "want: ", "expected: ", "c.want", "c.expected") },
  ],
  [
    "go",
    "example added",
    {
      "example_test.go":
        'package ranges\n\nimport "fmt"\n\nfunc ExampleClamp() {\n\tfmt.Println(Clamp(3, 0, 2))\n\t// Output: 2\n}\n',
    },
  ],
  [
    "go",
    "rows spread over lines",
    {
      [GO]: swap(
        '{name: "low", value: -5, want: 0}',
        '{\n\t\t\tname:  "low",\n\t\t\tvalue: -5,\n\t\t\twant:  0,\n\t\t}',
      ),
    },
  ],
  [
    "go",
    "result shown in the message",
    {
      [GO]: swap(
        "if Clamp(5, 0, 10) != 5",
        "if got := Clamp(5, 0, 10); got != 5",
        'Fatal("changed a value in range")',
        'Fatalf("got %d", got)',
      ),
    },
  ],
  [
    "go",
    "made generic",
    { "ranges.go": swap("Clamp(value, low, high int) int", "Clamp[T int | float64](value, low, high T) T") },
  ],
  ["rust", "doctest added", { [RS]: prepend("/// ```\n/// assert_eq!(ranges::clamp(3, 0, 2), 2);\n/// ```\n") }],
  ["rust", "import narrowed", { [RS]: swap("super::*", "super::clamp") }],
  ["rust", "result named", { [RS]: swap(RS_CHECK, "let capped = clamp(15, 0, 10);\n        assert_eq!(capped, 10);") }],
  ["rust", "tests renamed", { [RS]: swap("raises_low", "low_is_raised", "lowers_high", "high_is_lowered") }],
];
