// What the passes found, as two tables: the suite's promises, which decide the exit status, and the model's own doing.
import { stripVTControlCharacters } from "node:util";

export const PROMISES = {
  accepted: "No request is rejected",
  cached: "The server reuses its cache",
  bounded: "Every loop ends within its bound",
  writesNothing: "A side question writes nothing",
  proven: "A goal completes only with its proof",
  decides: "Scout always decides",
  costs: "Costs add up",
  noErrors: "The suite raises no error",
};

const NOT_EXERCISED = "not exercised";
const WIDEST_CELL = 44;

export interface Findings {
  promise(name: string, held: boolean, problem: string): void;
  /** Undefined for a path that the model never reached. */
  achieved(what: string, result: boolean | string | undefined): void;
}

export function createReport() {
  const passes = new Set<string>();
  const promises = new Map(Object.values(PROMISES).map((name) => [name, {} as Record<string, string>]));
  const achievements = new Map<string, Record<string, string>>();
  const problems: string[] = [];

  function table(heading: string, rows: Map<string, Record<string, string>>) {
    const body = [...rows].map(([name, cells]) => [name, ...[...passes].map((pass) => cells[pass] ?? NOT_EXERCISED)]);
    const lines = [[heading, ...passes], ...body];
    const widths = lines[0].map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
    return lines
      .toSpliced(
        1,
        0,
        widths.map((width) => "-".repeat(width)),
      )
      .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
      .join("\n");
  }

  return {
    problems,
    hasBegun: () => passes.size > 0,
    of(pass: string, flow: string): Findings {
      passes.add(pass);
      return {
        promise(name, held, problem) {
          const cells = promises.get(name)!;
          cells[pass] = held ? (cells[pass] ?? "held") : "BROKEN";
          if (!held) problems.push(`${name} (${pass}, ${flow}): ${problem}`);
        },
        achieved(what, result = NOT_EXERCISED) {
          const text = typeof result === "string" ? result.replace(/\s+/g, " ") : result ? "yes" : "no";
          const cell = text.length > WIDEST_CELL ? `${text.slice(0, WIDEST_CELL - 1)}…` : text;
          achievements.set(`${flow}: ${what}`, { ...achievements.get(`${flow}: ${what}`), [pass]: cell });
        },
      };
    },
    text: () =>
      stripVTControlCharacters(
        [table("What the model achieved", achievements), table("Promise", promises), ...problems].join("\n\n"),
      ),
  };
}
