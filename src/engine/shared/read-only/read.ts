import type { Place } from "./boundary.ts";
import { linesOf } from "./lines.ts";
import { LONGEST_RESULT, type ToolOutput, within } from "./tool-output.ts";

const MOST_LINES = 2000;

/** Reads part of a text file. Unlike Pi's read it numbers the lines, so that a model can cite them. */
export async function readText(
  { path, name }: Place,
  { offset, limit }: { offset?: number; limit?: number },
  output: ToolOutput,
  signal: AbortSignal,
): Promise<string> {
  const first = within(offset ?? 1, 1, Infinity);
  const end = first + within(limit ?? MOST_LINES, 1, MOST_LINES);
  for await (const { line, text } of linesOf(path, first, LONGEST_RESULT, signal)) {
    if (text.includes("\0")) throw new Error(`${name} is a binary file, or is not UTF-8 text.`);
    if (line >= end || !output.add(`${line}: ${text}`, { name, line })) {
      output.notice(`The file goes on. Use offset=${line} to continue, or a narrower search.`);
      break;
    }
    // Finding the end of an over-long line could take a scan of the whole file.
    if (text.length >= LONGEST_RESULT) {
      output.notice(`Use offset=${line + 1} for any further lines.`);
      break;
    }
  }
  if (output.isEmpty && first > 1) throw new Error(`Offset ${first} is past the end of ${name}.`);
  return output.text("(empty file)");
}
