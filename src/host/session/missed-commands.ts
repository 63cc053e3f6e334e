import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { rivalFindings } from "./rivals.ts";
import { refuse } from "../screen/output.ts";

/**
 * Catches the lines that start with one of our commands, and that Pi 0.99.1 to 1.10.0 would send to the model as
 * prompts: when another extension has the same command, and when a line break or a tab follows the name.
 */
export function catchMissedCommands(pi: ExtensionAPI, isOurs: (command: string) => boolean): void {
  pi.on("input", ({ text, source }, ctx) => {
    const [, name = "", gap, args] = /^\/(\S+)(\s|$)(.*)/s.exec(text) ?? [];
    if (source === "extension" || !isOurs(name)) return undefined;
    const [rival] = rivalFindings([name], pi.getCommands());
    if (rival) refuse(ctx, `Nothing was sent: ${rival.problem} ${rival.fix}`, text);
    else if (gap === "" || gap === " ") return undefined;
    // A command cannot move in the session from inside this hook, and a headless Pi exits as soon as the hook ends.
    else if (ctx.hasUI) setImmediate(() => pi.sendUserMessage(`/${name} ${args}`, { expandPromptTemplates: true }));
    else refuse(ctx, `Put a space after /${name}. Pi does not take a line break or a tab there.`);
    return { action: "handled" };
  });
}
