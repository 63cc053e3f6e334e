import { holdKeys } from "./handoff/held-keys.ts";
import { isStopKey, onEditorInput } from "./stop.ts";
import type { Session } from "./suite.ts";

export { onEditorInput, onStop } from "./stop.ts";

/** @deprecated Use onStop or onEditorInput of stop.ts. */
export function onEscape(session: Session, listener: () => boolean): () => void {
  return onEditorInput(session, (data) => isStopKey(data) && listener());
}

/** @deprecated Use handOff. */
export const onStopBetweenSessions = holdKeys;
