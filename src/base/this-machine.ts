// Recognises this machine under any host name. A laptop's changes with its network.
import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";

/** Either is empty where the system does not say. */
export interface Machine {
  id: string;
  /** Differs after a restart, and between machines that were copied from one image and so share an id. */
  boot: string;
}

let known: Machine | undefined;

export function thisMachine(): Machine {
  return (known ??= process.platform === "darwin" ? mac() : linux());
}

function mac(): Machine {
  const hardware = orEmpty(() =>
    execFileSync("/usr/sbin/ioreg", ["-rd1", "-c", "IOPlatformExpertDevice"], { encoding: "utf8", timeout: 2000 }),
  );
  return { id: /"IOPlatformUUID" = "(.+)"/.exec(hardware)?.[1] ?? "", boot: "" };
}

function linux(): Machine {
  const boot = orEmpty(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8"));
  const id = orEmpty(() => readFileSync("/etc/machine-id", "utf8")) || boot;
  // A container numbers its processes by itself, and so counts as a machine of its own.
  return { id: id && id + orEmpty(() => readlinkSync("/proc/self/ns/pid")), boot };
}

function orEmpty(read: () => string): string {
  try {
    return read().trim();
  } catch {
    return "";
  }
}
