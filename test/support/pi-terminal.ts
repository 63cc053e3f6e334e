// The real Pi in a real terminal: a tmux server of its own, on a socket inside the workspace.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { piArguments, type ProcessOptions } from "./pi-process.ts";
import { until } from "./until.ts";
import type { Workspace } from "./workspace.ts";

export interface TerminalOptions extends ProcessOptions {
  columns?: number;
  rows?: number;
  args?: string[];
}

export type PiTerminal = Awaited<ReturnType<typeof startTerminal>>;

const CONFIG = `set -g status off
set -g remain-on-exit on
set -g escape-time 0
set -g default-terminal tmux-256color
set -gq extended-keys on
set -gq extended-keys-format csi-u
`;
let terminals = 0;

export async function startTerminal(workspace: Workspace, options: TerminalOptions = {}) {
  const { columns = 100, rows = 30, args = [] } = options;
  const socket = join(workspace.home, `tmux-${terminals++}`);
  const config = join(workspace.home, "tmux.conf");
  const env = { ...workspace.env, COLORTERM: "truecolor", ...options.env };
  const tmux = async (...command: string[]) =>
    (await promisify(execFile)("tmux", ["-u", "-S", socket, "-f", config, ...command], { env })).stdout;
  writeFileSync(config, CONFIG);
  const size = ["-x", `${columns}`, "-y", `${rows}`];
  await tmux("new-session", "-d", ...size, "-c", workspace.cwd, process.execPath, ...piArguments(args, options));
  const ask = async (format: string) => (await tmux("display-message", "-p", format)).trim();
  const pid = Number(await ask("#{pane_pid}"));

  let closed = false;

  const terminal = {
    pid,
    socket,
    /** The visible screen, with colours if `styled`. */
    screen: (styled = false) => tmux("capture-pane", "-p", ...(styled ? ["-e", "-N"] : [])),
    /** Presses keys by their tmux names, such as "Enter", "Escape", "C-s" or "Down". */
    press: (...keys: string[]) => tmux("send-keys", ...keys),
    /** Types text, or raw escape sequences. */
    type: (text: string) => tmux("send-keys", "-l", "--", text),
    paste: (text: string) => terminal.type(`\x1b[200~${text}\x1b[201~`),
    async submit(text: string) {
      await terminal.type(text);
      await terminal.press("Enter");
    },
    resize: (width: number, height: number) => tmux("resize-window", "-x", `${width}`, "-y", `${height}`),
    cursor: async () => (await ask("#{cursor_x} #{cursor_y}")).split(" ").map(Number),
    alive: async () => (await ask("#{pane_dead}")) === "0",
    title: () => ask("#{pane_title}"),
    /** Closes the terminal, as a user closes its window. */
    async close() {
      closed = true;
      await tmux("kill-server");
    },
    /** Waits until the screen shows `expected`, and returns the screen. */
    see: (expected: string | RegExp) => watch(expected, true),
    /** Waits until the screen no longer shows `expected`. */
    lose: (expected: string | RegExp) => watch(expected, false),
  };

  async function watch(expected: string | RegExp, present: boolean) {
    let screen = "";
    const shown = () => (typeof expected === "string" ? screen.includes(expected) : expected.test(screen));
    await until(
      async () => ((screen = await terminal.screen()), shown() === present),
      () => `${String(expected)} to ${present ? "appear" : "go"}. The screen:\n${screen}`,
    );
    return screen;
  }

  workspace.onClose(async () => {
    if (closed) return;
    if (await terminal.alive()) process.kill(pid, "SIGKILL");
    await tmux("kill-server");
  });
  // Pi takes a typed line only once its footer shows the context meter.
  await terminal.see(/[%?]\/\d/);
  // The footer can be drawn while start-up goes on. Pi sets the title, which begins as the host's name, at its end.
  await until(async () => (await terminal.title()) !== (await ask("#{host}")));
  return terminal;
}
