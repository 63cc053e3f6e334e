import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Coordinator } from "../coordinator.ts";
import type { Scope } from "./scope.ts";

/** The part of a session that its other parts are built on. */
export interface SessionBase {
  /** The session's live command context. It exists from `session_start` until the scope ends. */
  readonly ctx: ExtensionCommandContext;
  readonly scope: Scope;
  readonly coordinator: Coordinator;
}
