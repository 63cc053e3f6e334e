import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { plainText, withoutEscapes } from "../../base/text/plain.ts";

type Level = "info" | "warning" | "error";

export const NO_CREDENTIALS = "No model has credentials. Run /login first.";
export const NO_MODEL = "No model is selected. Choose one with /model.";

/** What `say` last showed, and the session's entry at the time, unless it was a warning or an error. */
let lastInfo: { text: string; place: string } | undefined;

function placeIn({ sessionManager }: ExtensionContext): string {
  return `${sessionManager.getSessionId()} ${sessionManager.getLeafId()}`;
}

/** Tells the user one thing: as a notification, or on standard error where Pi has no UI. */
export function say(ctx: ExtensionContext, text: string, level: Level = "info"): void {
  lastInfo = ctx.mode === "tui" && level === "info" ? { text, place: placeIn(ctx) } : undefined;
  if (ctx.hasUI) ctx.ui.notify(plainText(text), level);
  else process.stderr.write(`${plainText(text)}\n`);
}

/** Pi's TUI writes a plain notification over one just before it. This puts that one in front of `text`, to keep it. */
export function afterLastInfo(ctx: ExtensionContext, text: string): string {
  return lastInfo?.place === placeIn(ctx) ? `${lastInfo.text}\n\n${text}` : text;
}

export function printResult(text: string): Promise<void> {
  return printBytes(Buffer.from(`${withoutEscapes(text)}\n`));
}

/**
 * Writes to the real standard output: a file or a pipe gets every byte, and a terminal safe text. Pi replaces
 * `process.stdout.write` with one that goes to standard error.
 */
export function printBytes(bytes: Buffer): Promise<void> {
  const { write } = Object.getPrototypeOf(process.stdout) as Pick<NodeJS.WriteStream, "write">;
  const output = process.stdout.isTTY ? withoutEscapes(bytes.toString()) : bytes;
  return new Promise((resolve) => write.call(process.stdout, output, "utf8", () => resolve()));
}

/** Shows the plain-text form of a view: on standard output under `pi -p`, and otherwise as a notification. */
export async function showText(ctx: ExtensionContext, text: string): Promise<void> {
  if (ctx.mode === "print") await printResult(text);
  else say(ctx, text);
}

/** Says why work gave no result. A headless Pi then exits non-zero. */
export function fail(ctx: ExtensionContext, reason: string, level: Level = "error"): void {
  say(ctx, reason, level);
  if (!ctx.hasUI) process.exitCode = 1;
}

/** Says why a command did nothing. The typed line goes back to the editor, and a headless Pi exits non-zero. */
export function refuse(ctx: ExtensionContext, reason: string, typed?: string): void {
  fail(ctx, reason, "warning");
  if (typed) returnToEditor(ctx, typed);
}

/** Puts text back in the editor, ahead of whatever the user has typed since. */
export function returnToEditor(ctx: ExtensionContext, text: string): void {
  if (ctx.hasUI) ctx.ui.setEditorText([text, ctx.ui.getEditorText()].filter(Boolean).join("\n\n"));
}
