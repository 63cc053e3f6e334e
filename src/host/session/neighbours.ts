import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";

/** What other extensions have done that a new session would undo. */
export interface Neighbours {
  /** The tools, other than ours, that were on from the start, as they would be in a new session. */
  readonly defaultTools: ReadonlySet<string>;
  /** The number of extension dialogs that wait for an answer. */
  readonly dialogs: number;
}

const PI_OPTIONAL_TOOLS = ["grep", "find", "ls"];

export function watchNeighbours(pi: ExtensionAPI, isOurTool: (name: string) => boolean): Neighbours {
  const neighbours = { defaultTools: new Set<string>(), dialogs: 0 };
  const known = new Set<string>();
  /** A tool that is switched on only after it was first seen belongs to a mode, which a new session starts without. */
  const lookAtNewTools = (): void => {
    for (const name of pi.getActiveTools()) if (!known.has(name) && !isOurTool(name)) neighbours.defaultTools.add(name);
    for (const { name } of pi.getAllTools()) known.add(name);
  };
  const lookAtStart = (_event: unknown, { sessionManager }: ExtensionContext): void => {
    known.clear();
    // A session that is opened again may be in such a mode already.
    if (sessionManager.getEntries().some((entry) => entry.type === "message" && entry.message.role === "assistant"))
      for (const name of PI_OPTIONAL_TOOLS) known.add(name);
    lookAtNewTools();
  };
  pi.on("session_start", lookAtStart);
  // This follows the session_start hooks of the extensions that load after the suite.
  pi.on("resources_discover", lookAtStart);
  pi.on("before_agent_start", lookAtNewTools);
  pi.on("ui_prompt_start", () => void (neighbours.dialogs += 1));
  pi.on("ui_prompt_end", () => void (neighbours.dialogs -= 1));
  return neighbours;
}
