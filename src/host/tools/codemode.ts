import { join } from "node:path";
import { type ExtensionAPI, getAgentDir, VERSION } from "@earendil-works/pi-coding-agent";
import type { FixAction } from "../../base/systems.ts";
import { say } from "../screen/output.ts";
import { saveSettings, settingsFiles } from "../settings.ts";
import type { Session } from "../suite.ts";

/** Pi wants this line first in a script. */
const OPTIONS_LINE = /^[ \t]*\/\/ @options:.*\n/;

/** The fix for an inactive codemode tool. There is none where Pi's command line has removed the tool. */
export function turnOnCodemode(pi: ExtensionAPI, session: Session): FixAction | undefined {
  if (!pi.getAllTools().some(({ name }) => name === "codemode")) return undefined;
  return {
    label: "turn on codemode",
    change: `This adds "+codemode" to "defaultTools" in ${join(getAgentDir(), "settings.json")}, and turns the tool on in this session. The model can then call its tools from a script. Its next request will not be read from the prompt cache.`,
    async apply() {
      const { ctx } = session;
      const saved = await saveSettings([{ path: ["defaultTools"], change: withCodemode }]);
      if (saved.kind === "failed") return say(ctx, saved.problem, "error");
      // Pi 0.99.1 to 1.10.0 gives a resumed session its old tools, so /reload alone would not do.
      pi.setActiveTools([...new Set([...pi.getActiveTools(), "codemode"])]);
      const { defaultTools } = settingsFiles(ctx).project as { defaultTools?: unknown };
      if (!overridesCodemode(defaultTools)) return say(ctx, "Codemode is on, here and in new sessions.");
      const advice = 'In this project, .pi/settings.json has its own "defaultTools". Add "+codemode" there too.';
      say(ctx, `Codemode is on in this session. ${advice}`, "warning");
    },
  };
}

/** Whether `--tools +name` adds a tool. Before Pi 1.1.0 it leaves no tools at all. */
export function hasToolModifiers(): boolean {
  return !/^(?:0|1\.0)\./.test(VERSION);
}

/**
 * Wraps a script so that each use of `models` throws `reason`. In Pi 0.99.1 to 1.10.0 those calls cost money and reach
 * no tool hook. The global cannot be replaced, so it is shadowed.
 */
export function withoutModels(script: string, reason: string): string {
  const options = OPTIONS_LINE.exec(script)?.[0] ?? "";
  const refusing = `new Proxy({}, { get() { throw new Error(${JSON.stringify(reason)}); } })`;
  const body = `async (globalThis) => { ${script.slice(options.length)}\n}`;
  return `${options}return ((models) => (${body})({ __proto__: globalThis, get models() { return models; } }))(${refusing});`;
}

function withCodemode(present: unknown = ["+codemode"]): unknown[] {
  if (!Array.isArray(present)) throw new Error('"defaultTools" is not a list');
  // An empty list means no built-in tools, and a list of nothing but "+codemode" would bring them all back.
  if (present.length === 0) return ["codemode"];
  const kept: unknown[] = present.filter((tool) => tool !== "-codemode");
  return kept.includes("codemode") || kept.includes("+codemode") ? kept : [...kept, "+codemode"];
}

/** A project's list replaces the global one, unless all that it does is add and remove tools. */
function overridesCodemode(tools: unknown): boolean {
  if (!Array.isArray(tools) || tools.includes("codemode") || tools.includes("+codemode")) return false;
  return tools.some((tool) => tool === "-codemode" || !/^[+-]/.test(String(tool)));
}
