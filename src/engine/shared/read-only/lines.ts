import { createReadStream } from "node:fs";

/**
 * Streams a file's lines from line `first` on, counting line feeds as ripgrep does. A line longer than `longest` is
 * cut there and yielded at once, so memory stays bounded whatever the file holds.
 */
export async function* linesOf(
  path: string,
  first: number,
  longest: number,
  signal: AbortSignal,
): AsyncGenerator<{ line: number; text: string }> {
  const decoder = new TextDecoder();
  let line = 1;
  let text = "";
  let skipping = line < first;
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    signal.throwIfAborted();
    const pieces = decoder.decode(chunk, { stream: true }).split("\n");
    for (const [index, piece] of pieces.entries()) {
      const ended = index < pieces.length - 1;
      if (!skipping) {
        text += piece;
        skipping = text.length > longest;
        if (ended || skipping) {
          yield { line, text: text.slice(0, longest).replace(/\r$/, "") };
          text = "";
        }
      }
      if (ended) skipping = ++line < first;
    }
  }
  if (text) yield { line, text };
}
