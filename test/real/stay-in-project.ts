// A Pi extension. A real model runs unwatched here, so its file tools are kept inside the temporary folder.
import { dirname, resolve, sep } from "node:path";

export default function stayInProject(pi) {
  pi.on("tool_call", ({ toolName, input: { path } }, { cwd }) => {
    if (typeof path !== "string") return undefined;
    // The skills lie beside the project.
    const allowed = toolName === "read" ? dirname(cwd) : cwd;
    const inside = !/^\s*(@|~|file:)/.test(path) && (resolve(cwd, path) + sep).startsWith(allowed + sep);
    return inside ? undefined : { block: true, reason: "Give a path relative to the project." };
  });
}
