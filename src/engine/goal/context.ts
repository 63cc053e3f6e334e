/** How full the model's context is. All figures are tokens. */
export interface ContextUse {
  /** Unknown between a compaction and the next response. */
  tokens: number | undefined;
  window: number;
  /** Where the goal hands off. */
  mark: number;
}

/** `full` is past the mark. `cramped` is so far past it that a handoff no longer fits in a response. */
export type Fullness = "roomy" | "full" | "cramped";

/** Pi caps a response at the window, less the input, less this. */
const OUTPUT_MARGIN = 4096;
const MIN_ROOM = 2048;
const MAX_ROOM = 8192;

/** The context size at which to hand off. `reserve` is Pi's compaction reserve, or 0 with compaction off. */
export function handoffMark(window: number, reserve: number, percent: number): number {
  const room = Math.min(MAX_ROOM, Math.max(MIN_ROOM, window / 16));
  // The output cap gets the room twice: for the step that crosses the mark, and for the handoff itself.
  const beforePi = Math.min(window - reserve - room, window - OUTPUT_MARGIN - 2 * room);
  // A reserve that swallows the window must not make every response a handoff.
  return Math.floor(Math.min((window * percent) / 100, Math.max(window / 3, beforePi)));
}

export function fullness(use: ContextUse | undefined): Fullness {
  if (use?.tokens === undefined || use.tokens < use.mark) return "roomy";
  return use.window - use.tokens - OUTPUT_MARGIN >= MIN_ROOM ? "full" : "cramped";
}
