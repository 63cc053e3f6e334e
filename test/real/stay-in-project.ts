// A Pi extension. A real model runs unwatched here, so its file tools are kept inside the temporary project.
import { join, resolve, sep } from "node:path";

export default function stayInProject(pi) {
  pi.on("tool_call", ({ toolName, input: { path } }, { cwd }) => {
    if (typeof path !== "string") return undefined;
    const isIn = (folder: string) => (resolve(cwd, path) + sep).startsWith(folder + sep);
    // git and Pi run what they find in their own folders.
    const inProject = isIn(cwd) && !isIn(join(cwd, ".git")) && !isIn(join(cwd, ".pi"));
    const readsSkill = toolName === "read" && isIn(join(process.env.PI_CODING_AGENT_DIR!, "skills"));
    const allowed = !/^\s*(@|~|file:)/.test(path) && (inProject || readsSkill);
    return allowed ? undefined : { block: true, reason: "Give a path relative to the project." };
  });
}
