// Times a terminal's answer to a key, through a tmux control client that hears each byte as Pi writes it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { PiTerminal } from "../../test/support/pi-terminal.ts";
import { until } from "../../test/support/until.ts";

const QUIET_MS = 80;

export interface Stopwatch {
  /** Presses a key. Returns the time until `expected` is written or, without it, until the last write of the frame. */
  time(key: string, expected?: string): Promise<number>;
  stop(): void;
}

export async function attachStopwatch(terminal: PiTerminal): Promise<Stopwatch> {
  const client = spawn("tmux", ["-u", "-S", terminal.socket, "-C", "attach", "-f", "ignore-size"]);
  const lines = createInterface(client.stdout);
  let writes: { at: number; text: string }[] = [];
  lines.on("line", (text) => {
    if (text.startsWith("%output")) writes.push({ at: performance.now(), text });
  });
  await once(lines, "line");
  return {
    async time(key, expected) {
      writes = [];
      const began = performance.now();
      client.stdin.write(`send-keys ${key}\n`);
      const frame = await until(() => {
        if (expected) return writes.find(({ text }) => text.includes(expected));
        const last = writes.at(-1);
        return last && performance.now() - last.at > QUIET_MS ? last : undefined;
      });
      return frame.at - began;
    },
    stop: () => void client.stdin.end(),
  };
}
