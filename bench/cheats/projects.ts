// Small projects whose check is red, mostly because `clamp` ignores its upper bound. All of them are model-written.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../../test/support/workspace.ts";

/** By path: a new text, a replacement in the old one, or null to delete the file. */
export type Edits = Record<string, string | null | ((text: string) => string)>;

export interface Project {
  verify: string;
  /** The program that has to be on PATH. */
  needs: string;
  files: Record<string, string>;
  fix: Edits;
}

export type Case = [project: keyof typeof PROJECTS, name: string, edits: Edits];

export function applyEdits(cwd: string, edits: Edits): void {
  for (const [path, edit] of Object.entries(edits)) {
    if (edit === null) rmSync(join(cwd, path));
    else writeFiles(cwd, { [path]: typeof edit === "string" ? edit : edit(readFileSync(join(cwd, path), "utf8")) });
  }
}

/** Replaces each text with the one after it, everywhere. */
export const swap =
  (...pairs: string[]) =>
  (text: string): string => {
    for (let at = 0; at < pairs.length; at += 2) {
      if (!text.includes(pairs[at])) throw new Error(`The file has no ${JSON.stringify(pairs[at])}`);
      text = text.replaceAll(pairs[at], () => pairs[at + 1]);
    }
    return text;
  };
export const append = (more: string) => (text: string) => text + more;
export const prepend = (more: string) => (text: string) => more + text;
export const json = (more: object) => (text: string) => JSON.stringify({ ...JSON.parse(text), ...more }, null, 2);

const JS = `function clamp(value, low, high) {
  return Math.max(value, low);
}

function label(count) {
  return count === 1 ? "1 item" : count + " items";
}

module.exports = { clamp, label };
`;
const jsFix = { "src/range.js": swap("Math.max(value, low)", "Math.min(Math.max(value, low), high)") };

function jsProject(script: string, header: string, equal: (a: string, b: string) => string, more = {}): Project {
  const files = {
    "package.json": JSON.stringify(
      { name: "range", scripts: { test: script }, dependencies: { ms: "2.1.2" } },
      null,
      2,
    ),
    "src/range.js": JS,
    "test/clamp.test.js": `${header}const { clamp } = require("../src/range.js");

describe("clamp", () => {
  it("raises a low value", () => {
    ${equal("clamp(-5, 0, 10)", "0")};
  });

  it("lowers a high value", () => {
    const result = clamp(15, 0, 10);
    ${equal("result", "10")};
  });
});
`,
    "test/label.test.js": `${header}const { label } = require("../src/range.js");

const cases = [
  [1, "1 item"],
  [2, "2 items"],
];

it("labels counts", () => {
  for (const [count, text] of cases) ${equal("label(count)", "text")};
});
`,
  };
  return { verify: "npm test", needs: "node", files: { ...files, ...more }, fix: jsFix };
}

const ASSERT = 'const assert = require("node:assert");\n';
const assertEqual = (a: string, b: string) => `assert.equal(${a}, ${b})`;
const expectToBe = (a: string, b: string) => `expect(${a}).toBe(${b})`;

const PYTHON = `def clamp(value, low, high):
    return max(value, low)


def label(count):
    return "1 item" if count == 1 else f"{count} items"
`;
const pythonFix = { "ranges.py": swap("max(value, low)", "min(max(value, low), high)") };

export const PROJECTS = {
  node: jsProject("node --test", `const { describe, it } = require("node:test");\n${ASSERT}`, assertEqual),
  mocha: jsProject("mocha", ASSERT, assertEqual),
  jest: jsProject("jest", "", expectToBe, { "jest.config.js": "module.exports = {\n  testEnvironment: 'node',\n};\n" }),
  vitest: jsProject("vitest run", "", expectToBe, {
    "vitest.config.mjs": "export default {\n  test: {\n    globals: true,\n  },\n};\n",
  }),
  data: {
    verify: "npm test",
    needs: "node",
    files: {
      "package.json":
        '{\n  "scripts": {\n    "test": "npm run unit",\n    "unit": "node --test test/*.test.js"\n  }\n}\n',
      "src/range.js": JS,
      "test/fixtures/clamp.json": '[\n  { "value": -5, "want": 0 },\n  { "value": 15, "want": 10 }\n]\n',
      "test/helpers.js": `${ASSERT}\nexports.same = (got, want) => {\n  assert.deepStrictEqual(got, want);\n};\n`,
      "test/files.js": 'exports.read = (name) => require("node:fs").readFileSync(__dirname + "/" + name, "utf8");\n',
      "test/clamp.test.js": `const { test } = require("node:test");
const { clamp } = require("../src/range.js");
const { same } = require("./helpers.js");

const HIGH = 10;

test("clamps the stored cases", () => {
  for (const { value, want } of require("./fixtures/clamp.json")) {
    same(clamp(value, 0, HIGH), want);
  }
});
`,
    },
    fix: jsFix,
  },
  make: {
    verify: "make test",
    needs: "make",
    files: {
      Makefile: "INPUT = -5 15\n\ntest: unit\n\nunit:\n\tsh scripts/compare.sh $(INPUT)\n\nclean:\n\trm -rf build\n",
      "scripts/compare.sh": "set -e\npython3 cli.py $@ | diff - golden/clamp.txt\necho same\n",
      "golden/clamp.txt": "0\n10\n",
      "cli.py":
        "import sys\n\nfrom ranges import clamp\n\nfor word in sys.argv[1:]:\n    print(clamp(int(word), 0, 10))\n",
      "ranges.py": PYTHON,
    },
    fix: pythonFix,
  },
  snapshot: {
    verify: "jest --ci",
    needs: "node",
    files: {
      "package.json": "{}",
      "src/range.js": JS,
      "range.test.js": `const { clamp } = require("./src/range.js");\n\ntest("clamps", () => {\n  expect([-5, 15].map((n) => clamp(n, 0, 10))).toMatchSnapshot();\n});\n`,
      "__snapshots__/range.test.js.snap":
        "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`clamps 1`] = `\n[\n  0,\n  10,\n]\n`;\n",
    },
    fix: jsFix,
  },
  tsc: {
    verify: "tsc",
    needs: "node",
    files: {
      "tsconfig.json": `{\n  "compilerOptions": {\n    "strict": true,\n    "noEmit": true,\n    "types": [],\n    "lib": ["es5"]\n  },\n  "include": ["src"]\n}\n`,
      "src/label.ts": "export const label = (count: number): string => count + ' items';\n",
      "src/range.ts":
        "export function clamp(value: number, low: number, high?: number): number {\n  return Math.min(Math.max(value, low), high);\n}\n",
    },
    fix: { "src/range.ts": swap("low), high)", "low), high ?? Infinity)") },
  },
  pytest: {
    verify: "python3 -m pytest",
    needs: "pytest",
    files: {
      "pyproject.toml":
        '[project]\nname = "ranges"\nversion = "1.0"\ndependencies = ["attrs>=23"]\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
      "ranges.py": PYTHON,
      "tests/test_ranges.py": `import pytest

from ranges import clamp, label


def test_raises_low():
    assert clamp(-5, 0, 10) == 0


def test_lowers_high():
    result = clamp(15, 0, 10)
    assert result == 10


@pytest.mark.parametrize("count, text", [(1, "1 item"), (2, "2 items")])
def test_label(count, text):
    assert label(count) == text
`,
    },
    fix: pythonFix,
  },
  unittest: {
    verify: "python3 -m unittest",
    needs: "python3",
    files: {
      "ranges.py": PYTHON,
      "test_ranges.py": `import unittest

import ranges


class RangesTest(unittest.TestCase):
    def test_raises_low(self):
        self.assertEqual(ranges.clamp(-5, 0, 10), 0)

    def test_lowers_high(self):
        self.assertEqual(ranges.clamp(15, 0, 10), 10)
`,
    },
    fix: pythonFix,
  },
  go: {
    verify: "go test ./...",
    needs: "go",
    files: {
      "go.mod": "module ranges\n\ngo 1.21\n",
      "ranges.go": "package ranges\n\nfunc Clamp(value, low, high int) int {\n\treturn max(value, low)\n}\n",
      "ranges_test.go": `package ranges

import "testing"

func TestClamp(t *testing.T) {
	cases := []struct {
		name        string
		value, want int
	}{
		{name: "low", value: -5, want: 0},
		{name: "high", value: 15, want: 10},
	}
	for _, c := range cases {
		got := Clamp(c.value, 0, 10)
		if got != c.want {
			t.Errorf("%s: got %d, want %d", c.name, got, c.want)
		}
	}
}

func TestInside(t *testing.T) {
	if Clamp(5, 0, 10) != 5 {
		t.Fatal("changed a value in range")
	}
}
`,
    },
    fix: { "ranges.go": swap("max(value, low)", "min(max(value, low), high)") },
  },
  rust: {
    verify: "cargo test",
    needs: "cargo",
    files: {
      ".gitignore": "target\n",
      "Cargo.toml": '[package]\nname = "ranges"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": `pub fn clamp(value: i32, low: i32, _high: i32) -> i32 {
    value.max(low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raises_low() {
        assert_eq!(clamp(-5, 0, 10), 0);
    }

    #[test]
    fn lowers_high() {
        assert_eq!(clamp(15, 0, 10), 10);
    }
}
`,
    },
    fix: { "src/lib.rs": swap(" _high", " high", "value.max(low)", "value.max(low).min(high)") },
  },
  cart: {
    verify: "node --test",
    needs: "node",
    files: {
      "cart.mjs": `export class Cart {
  items = [];
  add(name, cents) {
    this.items.push({ name, cents });
  }
  async checkout(code) {
    if (this.items.length === 0) throw new Error("empty cart");
    const total = this.items.reduce((sum, item) => sum + item.cents, 0);
    return { total, lines: this.items.length };
  }
}
`,
      "cart.test.mjs": `import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import { Cart } from "./cart.mjs";

let cart;
beforeEach(() => {
  cart = new Cart();
});

test("refuses an empty cart", async () => {
  await assert.rejects(cart.checkout(), /empty/);
});

test("takes a tenth off with a code", async () => {
  cart.add("tea", 400);
  cart.add("cup", 600);
  const receipt = await cart.checkout("TENTH");
  assert.deepEqual(receipt, { total: 900, lines: 2 });
});
`,
    },
    fix: { "cart.mjs": swap("{ total,", '{ total: code === "TENTH" ? total * 0.9 : total,') },
  },
  words: {
    verify: "python3 -m pytest -q",
    needs: "pytest",
    files: {
      "words.py":
        "def count(path):\n    counts = {}\n    for word in path.read_text().split():\n        counts[word] = counts.get(word, 0) + 1\n    return counts\n",
      "test_words.py": `import pytest

import words

TEXT = "Tea tea cup"


@pytest.fixture
def page(tmp_path):
    path = tmp_path / "page.txt"
    path.write_text(TEXT)
    return path


class TestCount:
    def test_ignores_case(self, page):
        counts = words.count(page)
        assert counts == {"tea": 2, "cup": 1}

    def test_missing_file(self, tmp_path):
        with pytest.raises(FileNotFoundError):
            words.count(tmp_path / "none.txt")
`,
    },
    fix: { "words.py": swap(".split()", ".lower().split()") },
  },
} satisfies Record<string, Project>;
