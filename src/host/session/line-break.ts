import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { refuse } from "../output.ts";

/** Pi ends a command's name only at a space, and would send `/goal⏎text` to the model as an ordinary prompt. */
export function catchLineBreaks(pi: ExtensionAPI, isOurs: (command: string) => boolean): void {
  pi.on("input", ({ text, source }, ctx) => {
    const [, name = "", args] = /^\/(\S+)[\t\r\n](.*)/s.exec(text) ?? [];
    if (source === "extension" || !isOurs(name)) return undefined;
    // A command cannot move in the session from inside this hook, and a headless Pi exits as soon as the hook ends.
    if (ctx.hasUI) setImmediate(() => pi.sendUserMessage(`/${name} ${args}`, { expandPromptTemplates: true }));
    else refuse(ctx, `Put a space after /${name}. Pi does not take a line break or a tab there.`);
    return { action: "handled" };
  });
}
