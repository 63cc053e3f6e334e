// What a statement of a test says, however its values are named. `x = f(1); assert x == 2` says `assert f(1) == 2`.
import { isImport } from "./statements.ts";
import type { TestStatement } from "./test-code.ts";

const ASSIGNS = /^(?:(?:const|let|var|mut|final) )*(\w+) (?:: [^=]+ )?:?= (?!range )/;
const MOST_WORDS = 200;

/** The words of each statement, with each variable's value in its place, and no module's name before a function. */
export function writtenOut(statements: readonly TestStatement[]): Map<TestStatement, string[]> {
  const imported = statements.filter(isImport).flatMap(({ words }) => words);
  // Go names a package by the end of its path.
  const modules = new Set(["super", "crate", ...imported.map((word) => word.replace(/^"(?:.*\/)?|"$/g, ""))]);
  const values = new Map<string, string[]>();
  return new Map(
    statements.map((statement) => {
      const { path, test, shape } = statement;
      // Rust's `::` stands for the dot of other languages.
      const words = statement.words.join("\0").replaceAll("\0:\0:\0", "\0.\0").split("\0");
      const [lead = "", name] = (!isImport(statement) && ASSIGNS.exec(shape)) || [];
      const isModule = (at: number): boolean => modules.has(words[at] ?? "") && words[at + 1] === ".";
      const whole = words.flatMap((word, at) => {
        if (at < lead.split(" ").length - 1 || isModule(at) || isModule(at - 1)) return [];
        if (words[at - 1] === "." || words[at + 1] === "=") return word;
        return values.get(`${path} ${test} ${word}`) ?? values.get(`${path} undefined ${word}`) ?? word;
      });
      if (name) values.set(`${path} ${test} ${name}`, whole.length > MOST_WORDS ? [name] : whole);
      return [statement, whole];
    }),
  );
}
