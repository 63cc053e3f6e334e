import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** What other extensions have done that a new session would undo. */
export interface Neighbours {
  /** The tools, other than ours, that have been on in this session. */
  readonly toolsSeenOn: ReadonlySet<string>;
  /** The number of extension dialogs that wait for an answer. */
  readonly dialogs: number;
}

export function watchNeighbours(pi: ExtensionAPI, isOurTool: (name: string) => boolean): Neighbours {
  const neighbours = { toolsSeenOn: new Set<string>(), dialogs: 0 };
  const lookAtTools = (): void => {
    for (const name of pi.getActiveTools()) if (!isOurTool(name)) neighbours.toolsSeenOn.add(name);
  };
  pi.on("session_start", lookAtTools);
  pi.on("before_agent_start", lookAtTools);
  pi.on("ui_prompt_start", () => void (neighbours.dialogs += 1));
  pi.on("ui_prompt_end", () => void (neighbours.dialogs -= 1));
  return neighbours;
}
