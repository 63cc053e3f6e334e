// Draws a view under ink-testing-library, or through the bridge at any size.
import { initTheme } from "@earendil-works/pi-coding-agent";
import { KeybindingsManager, stripTerminalSequences, TUI_KEYBINDINGS } from "@earendil-works/pi-tui";
import { render } from "ink-testing-library";
import { onTestFinished } from "vitest";
import { theme } from "../../node_modules/@earendil-works/pi-coding-agent/dist/modes/interactive/theme/theme.js";
import { inkComponent } from "../../src/host/screen/bridge/component.ts";
import { createHost } from "../../src/host/screen/bridge/pi-host.ts";
import { HostContext } from "../../src/ui/kit/host.ts";
import { mount } from "../../src/ui/kit/mount.tsx";

initTheme("dark");

export const KEY = {
  enter: "\r",
  escape: "\x1b",
  up: "\x1b[A",
  down: "\x1b[B",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  ctrlS: "\x13",
  backspace: "\x7f",
};

/** Text on which Ink, Pi and terminals tend to disagree. */
export const HARD_TEXT = "한국어 中文 かな 👨‍👩‍👧‍👦 🇯🇵 ทำงาน नमस्ते\ttab";

/** Renders at the library's fixed 100 columns. `press` returns once the keys have been handled and drawn. */
export function renderView(element, { bindings = {}, rows = 25 } = {}) {
  const host = { ...createHost(theme, new KeybindingsManager(TUI_KEYBINDINGS, bindings)), columns: 100, rows };
  const tree = () => <HostContext value={host}>{element}</HostContext>;
  const view = render(tree());
  onTestFinished(() => view.unmount());
  return {
    text: () => stripTerminalSequences(view.lastFrame() ?? ""),
    press(...keys: string[]) {
      for (const key of keys) {
        view.stdin.write(key);
        view.rerender(tree());
      }
    },
  };
}

/** Mounts a view as Pi does, in a terminal of `rows` rows. */
export function bridgeView(View, props, { rows = 30, close = () => {}, mountWith = mount, isCovered }: any = {}) {
  const tui = { requestRender: () => {}, terminal: { columns: 80, rows } };
  const keys = new KeybindingsManager(TUI_KEYBINDINGS);
  const component = inkComponent((...rest) => mountWith(View, props, ...rest), { tui, theme, keys, close, isCovered });
  component.focused = true;
  onTestFinished(() => component.dispose());
  return {
    component,
    /** The lines as Pi gets them. */
    lines: (width: number) => component.render(width),
    text: (width: number) => component.render(width).map(stripTerminalSequences).join("\n"),
    press: (...inputs: string[]) => inputs.forEach((data) => component.handleInput(data)),
  };
}
