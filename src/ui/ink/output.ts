// Stands in for Ink's output buffer in the bundle. Ink's own keeps an object for each cell so that boxes can overlap
// and clip, and was the largest cost of a key press. Our views do neither, so a row is its pieces side by side.
import stringWidth from "./string-width.ts";

type Transformer = (line: string, index: number) => string;

export default class Output {
  readonly #rows: { x: number; text: string }[][];

  constructor({ height }: { height: number }) {
    this.#rows = Array.from({ length: height }, () => []);
  }

  write(x: number, y: number, text: string, { transformers }: { transformers: Transformer[] }): void {
    text.split("\n").forEach((line, index) => {
      this.#rows[y + index]?.push({ x, text: transformers.reduce((done, transform) => transform(done, index), line) });
    });
  }

  get(): { output: string; height: number } {
    const lines = this.#rows.map((pieces) =>
      pieces
        .sort((a, b) => a.x - b.x)
        .reduce((line, { x, text }) => line + " ".repeat(Math.max(0, x - stringWidth(line))) + text, "")
        .trimEnd(),
    );
    return { output: lines.join("\n"), height: lines.length };
  }
}
