import { type ExtensionAPI, parseArgs } from "@earendil-works/pi-coding-agent";
import type { Session } from "../suite.ts";

const PI_DEFAULT_TOOLS = ["read", "bash", "edit", "write"];

/** The tools that are off now, and that a new session may have on again. Plan mode keeps its promise that way. */
export function switchedOffTools(pi: ExtensionAPI, session: Session): string[] {
  const active = pi.getActiveTools();
  // An extension that loads before the suite can switch a tool off before we have seen it on.
  const expected = new Set([...session.neighbours.defaultTools, ...startingTools(pi)]);
  return pi
    .getAllTools()
    .map(({ name }) => name)
    .filter((name) => expected.has(name) && !active.includes(name));
}

/** Pi's default tools, less those that the user's settings or command line leave out. */
function startingTools(pi: ExtensionAPI): string[] {
  const { tools, noTools, noBuiltinTools } = parseArgs(process.argv.slice(2));
  if (noTools || noBuiltinTools) return [];
  const keeps = (list: unknown, name: string): boolean =>
    !Array.isArray(list) ||
    (!list.includes(`-${name}`) &&
      (list.includes(name) || (list.length > 0 && list.every((item) => /^[+-]/.test(String(item))))));
  return PI_DEFAULT_TOOLS.filter((name) => keeps(pi.getSettings().defaultTools, name) && keeps(tools, name));
}
