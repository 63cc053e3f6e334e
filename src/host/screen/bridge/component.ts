import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Component, Focusable, KeybindingsManager, TUI } from "@earendil-works/pi-tui";
import type { Host, Mounted, Size } from "../../../base/view-contracts.ts";
import { createHost, fitFrame } from "./pi-host.ts";

export interface InkComponent extends Component, Focusable {
  handleInput(data: string): void;
  dispose(): void;
}

export interface Surface {
  tui: Pick<TUI, "requestRender"> & { terminal: Size };
  theme: Theme;
  keys: KeybindingsManager;
  /** The session's folder, where links to files start. */
  cwd?: string;
  /** Called on Escape in a view that has failed, and when Pi removes the view. */
  close?: () => void;
  /** For a widget: whether something in front of it has the keys. */
  isCovered?: () => boolean;
}

/** Pi's footer, a spacer and a line of the transcript keep these rows while a panel is open. */
const PI_ROWS = 5;

/** The height of each widget. Pi draws them above a panel, and cuts the panel's last rows if they do not all fit. */
const widgetRows = new Map<object, number>();

/** Presents an Ink tree as a Pi component: width in, lines out, keys forwarded. */
export function inkComponent(
  mount: (host: Host, size: Size, onFrame: () => void) => Mounted,
  { tui, theme, keys, cwd, close, isCovered }: Surface,
): InkComponent {
  const sizeAt = (columns: number): Size => ({
    columns: Math.max(1, columns),
    rows: tui.terminal.rows - PI_ROWS - (isCovered ? 0 : [...widgetRows.values()].reduce((sum, rows) => sum + rows, 0)),
    covered: isCovered?.(),
  });
  let size = sizeAt(tui.terminal.columns);
  let themeChanged = false;
  let fitted: string[] | undefined;
  let fittedFocus = false;
  const view = mount(createHost(theme, keys, cwd), size, () => {
    fitted = undefined;
    tui.requestRender();
  });
  return {
    focused: false,
    // In fullscreen mode, Pi would otherwise keep Page Up and Page Down for the transcript.
    capturesViewportInput: true,
    render(width) {
      const next = sizeAt(width);
      if (themeChanged || next.columns !== size.columns || next.rows !== size.rows || next.covered !== size.covered) {
        themeChanged = false;
        fitted = undefined;
        view.refresh((size = next));
      }
      if (fittedFocus !== this.focused) fitted = undefined;
      fittedFocus = this.focused;
      fitted ??= fitFrame(view.lines(), width, this.focused);
      if (isCovered) widgetRows.set(view, fitted.length);
      return fitted;
    },
    handleInput(data) {
      if (!view.failed()) view.press(data);
      else if (keys.matches(data, "tui.select.cancel")) close?.();
    },
    invalidate() {
      themeChanged = true;
    },
    dispose() {
      widgetRows.delete(view);
      view.unmount();
      close?.();
    },
  };
}
