import type { ReactNode } from "react";
import type { ContextUse } from "../../engine/goal/context.ts";
import type { Totals } from "../../engine/goal/goal.ts";
import type { GoalStatus } from "../../engine/goal/status.ts";
import { count, dollars, duration } from "../../text/format.ts";
import { useNow } from "../kit/hooks.ts";
import type { Tone } from "../kit/host.ts";
import { Span } from "../kit/text.tsx";

export const MOODS: Record<GoalStatus["mood"], { mark: string; tone: Tone }> = {
  busy: { mark: "●", tone: "accent" },
  idle: { mark: "◌", tone: "muted" },
  stopped: { mark: "‖", tone: "warning" },
  failed: { mark: "✗", tone: "error" },
  done: { mark: "✓", tone: "success" },
};

/** One budget, such as "12/50". It turns to a warning when most of it is used. */
export interface Figure {
  used: string;
  limit: string;
  tone: Tone;
}

const FORMATS: Record<keyof Totals, (amount: number) => string> = {
  turns: String,
  ms: duration,
  cost: dollars,
  tokens: count,
};

/** The status as of this second: its state with the time left to wait, and each budget's figure. */
export function useReading(status: GoalStatus): { state: string; figure: (key: keyof Totals) => Figure } {
  const { tickingSince, until } = status;
  const now = Math.max(useNow(tickingSince !== undefined), tickingSince ?? 0);
  const totals = { ...status.totals, ms: status.totals.ms + now - (tickingSince ?? now) };
  return {
    state: until === undefined ? status.state : `${status.state} ${duration(Math.max(0, until - now) + 999)}`,
    figure: (key) => {
      const limit = status.goal.options.limits[key];
      return {
        used: FORMATS[key](totals[key]),
        limit: limit > 0 ? FORMATS[key](limit).replace(/\.00$/, "") : "",
        tone: limit > 0 && totals[key] >= limit * 0.8 ? "warning" : "muted",
      };
    },
  };
}

export function percent(tokens: number | undefined, window: number): string {
  return tokens === undefined ? "?%" : `${Math.round((tokens / window) * 100)}%`;
}

/** The context as `cells` columns, one of which is the handoff mark. */
export function ContextBar({ context, cells }: { context: ContextUse; cells: number }): ReactNode {
  const { tokens = 0, window, mark } = context;
  const cellOf = (size: number): number => Math.min(cells - 1, Math.round((size / window) * (cells - 1)));
  const [filled, markAt] = [cellOf(tokens), cellOf(mark)];
  const stretch = (from: number, to: number): ReactNode => {
    const full = Math.max(0, Math.min(filled, to) - from);
    return (
      <>
        <Span tone={tokens >= mark ? "warning" : "accent"}>{"█".repeat(full)}</Span>
        <Span tone="dim">{"░".repeat(to - from - full)}</Span>
      </>
    );
  };
  return (
    <>
      {stretch(0, markAt)}
      <Span tone="warning">│</Span>
      {stretch(markAt, cells - 1)}
    </>
  );
}
