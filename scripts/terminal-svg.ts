// Draws a captured terminal screen, colours included, as an SVG picture.
import xterm from "@xterm/headless";

const CELL = { width: 8.4, height: 18 };
const MARGIN = 12;
const INK = "#d4d4d4";
const PAPER = "#18181e";

interface Run {
  column: number;
  cells: number;
  text: string;
  ink: string;
  paper: string;
  bold: boolean;
}

const hex = (colour: number): string => `#${colour.toString(16).padStart(6, "0")}`;
/** Browsers collapse ordinary spaces. */
const escapeXml = (text: string): string =>
  text.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`).replaceAll(" ", "\u00a0");

function runsOf(line: xterm.IBufferLine, columns: number): Run[] {
  const runs: Run[] = [];
  for (let column = 0; column < columns; column++) {
    const cell = line.getCell(column);
    if (!cell?.getWidth()) continue;
    const colours = [cell.isFgRGB() ? hex(cell.getFgColor()) : INK, cell.isBgRGB() ? hex(cell.getBgColor()) : PAPER];
    const [ink = INK, paper = PAPER] = cell.isInverse() ? colours.reverse() : colours;
    const next = { column, cells: cell.getWidth(), text: cell.getChars() || " ", ink, paper, bold: !!cell.isBold() };
    const last = runs.at(-1);
    if (last?.ink === ink && last.paper === paper && last.bold === next.bold) {
      last.text += next.text;
      last.cells += next.cells;
    } else runs.push(next);
  }
  return runs;
}

function drawRun({ column, cells, text, ink, paper, bold }: Run, row: number): string {
  const [x, y, width] = [(column * CELL.width).toFixed(1), row * CELL.height, (cells * CELL.width).toFixed(1)];
  const back = `<rect x="${x}" y="${y}" width="${width}" height="${CELL.height}" fill="${paper}"/>`;
  const weight = bold ? ' font-weight="bold"' : "";
  const front = `<text x="${x}" y="${y + 13}" textLength="${width}" fill="${ink}"${weight}>${escapeXml(text)}</text>`;
  return (paper === PAPER ? "" : back) + (text.trim() ? front : "");
}

export async function terminalSvg(screen: string, columns: number): Promise<string> {
  const lines = screen.trimEnd().split("\n");
  const terminal = new xterm.Terminal({ cols: columns, rows: lines.length, allowProposedApi: true });
  await new Promise<void>((resolve) => terminal.write(lines.join("\r\n"), resolve));
  const rows = lines.map((_, row) => {
    const line = terminal.buffer.active.getLine(row);
    return line
      ? runsOf(line, columns)
          .map((run) => drawRun(run, row))
          .join("")
      : "";
  });
  const size = `width="${columns * CELL.width + 2 * MARGIN}" height="${lines.length * CELL.height + 2 * MARGIN}"`;
  const font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${font}>`,
    `<rect width="100%" height="100%" rx="8" fill="${PAPER}"/>`,
    `<g transform="translate(${MARGIN} ${MARGIN})" shape-rendering="crispEdges">`,
    ...rows.filter(Boolean),
    "</g></svg>\n",
  ].join("\n");
}
