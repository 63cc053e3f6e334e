import { type FlagProblem, readFlags, valuesOf } from "../../../base/text/flags.ts";

export const BTW_FLAGS = { "--read": { description: "Let the answer read, list and search the working directory" } };

export function readQuestion(typed: string): { kind: "question"; text: string; read: boolean } | FlagProblem {
  const line = readFlags(typed, BTW_FLAGS);
  if (line.kind === "invalid") return line;
  return { kind: "question", text: line.text, read: valuesOf(line, "--read").length > 0 };
}
