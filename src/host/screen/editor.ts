// Pi has no API for a title on its editor, or for the keys that pass it by. Written for Pi 0.99.1 to 1.10.0.
import { type Component, stripTerminalSequences, truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import { focusOf, isEditor, type Screen } from "./terminal.ts";

const WIDGET = "sidekicks:editor-title";

/** The sessions whose editor has a title. */
const titled = new WeakSet<object>();

/** A title names the keys of whatever has taken the editor over. */
export function hasEditorTitle(session: Screen): boolean {
  return titled.has(session);
}

/**
 * Draws a title on the editor's top border, until the returned function is called. Replacing the editor would lose
 * its Up-arrow history, so the one that is there gets decorated, whoever supplied it.
 */
export function showEditorTitle(session: Screen, title: (width: number) => string): () => void {
  let decorated: { editor: Component; restore(): void } | undefined;
  const focused = focusOf(session);
  titled.add(session);
  // A widget of no rows. It is drawn just before the editor, and so notices when an extension replaces that.
  session.ctx.ui.setWidget(WIDGET, (tui) => ({
    render() {
      const editor = focused();
      if (editor && editor !== decorated?.editor && isEditor(editor)) {
        decorated?.restore();
        decorated = { editor, restore: decorate(editor, title) };
        tui.requestRender();
      }
      return [];
    },
    invalidate() {},
    dispose: () => decorated?.restore(),
  }));
  return () => {
    titled.delete(session);
    session.ctx.ui.setWidget(WIDGET, undefined);
  };
}

/** Overhears all terminal input. A dialog, and fullscreen mode's scrolling, keep theirs from Pi's input listeners. */
export function onAnyInput({ ctx, scope }: Screen, listener: (data: string) => void): () => void {
  if (ctx.mode !== "tui") return () => {};
  const overhear = scope.guard((chunk: Buffer | string) => listener(String(chunk)));
  process.stdin.on("data", overhear);
  return () => void process.stdin.off("data", overhear);
}

function decorate(editor: Component, title: (width: number) => string): () => void {
  const own = Object.getOwnPropertyDescriptor(editor, "render");
  const render = editor.render.bind(editor);
  editor.render = (width) => withTitle(render(width), width, title);
  return () => (own ? Object.defineProperty(editor, "render", own) : Reflect.deleteProperty(editor, "render"));
}

/** The title takes the border's last stretch, after Pi's spinner or scroll count. With no such border it gets a row. */
export function withTitle(lines: readonly string[], width: number, title: (width: number) => string): string[] {
  const [top = "", ...rest] = lines;
  const plain = stripTerminalSequences(top);
  if (!plain.startsWith("─")) return [title(width), ...lines];
  const used = visibleWidth(plain.replace(/─+$/, ""));
  return used < width ? [truncateToWidth(top, used, "") + title(width - used), ...rest] : [...lines];
}
