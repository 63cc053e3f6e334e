import { expect, onTestFinished, test, vi } from "vitest";
import { notifyTerminal } from "../../src/host/screen/notification.ts";

const GENERAL = "\x1b]777;notify;Pi;Done\x07";

function writtenUnder(env: object) {
  const outer = process.env;
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  onTestFinished(() => {
    process.env = outer;
    write.mockRestore();
  });
  process.env = { TERM: "xterm-256color", ...env };
  notifyTerminal({ mode: "tui" } as any, "Done");
  return write.mock.calls.join("");
}

test.each([
  ["tmux", { TMUX: "/tmp/tmux", TERM_PROGRAM: "ghostty" }],
  ["tmux, after ssh", { TERM: "tmux-256color" }],
  ["screen in kitty, after sudo", { TERM: "screen", KITTY_WINDOW_ID: "1" }],
  ["Zellij in Ghostty", { ZELLIJ: "0", TERM: "xterm-ghostty", TERM_PROGRAM: "ghostty" }],
  ["Neovim in iTerm2", { NVIM: "/tmp/nvim", TERM_PROGRAM: "iTerm.app" }],
  ["VS Code, started from kitty", { TERM_PROGRAM: "vscode", KITTY_WINDOW_ID: "1" }],
  ["GNOME Terminal", { VTE_VERSION: "7600" }],
  ["an unknown terminal", {}],
])("the bell rings in %s", (_, env) => {
  expect(writtenUnder(env)).toBe(`${GENERAL}\x07`);
});

test.each([
  ["Ghostty", { TERM_PROGRAM: "ghostty" }, GENERAL],
  ["Ghostty, after ssh", { TERM: "xterm-ghostty" }, GENERAL],
  ["WezTerm", { TERM_PROGRAM: "WezTerm" }, GENERAL],
  ["foot", { TERM: "foot" }, GENERAL],
  ["iTerm2", { TERM_PROGRAM: "iTerm.app" }, "\x1b]9;Done\x07"],
  ["kitty", { KITTY_WINDOW_ID: "1" }, "\x1b]99;;Done\x1b\\"],
  ["kitty, after ssh", { TERM: "xterm-kitty" }, "\x1b]99;;Done\x1b\\"],
])("%s gets its notification, and no bell", (_, env, sequence) => {
  expect(writtenUnder(env)).toBe(sequence);
});
