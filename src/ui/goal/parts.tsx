import { Fragment, type ReactNode } from "react";
import type { ContextUse } from "../../engine/goal/context.ts";
import type { Totals } from "../../engine/goal/schema.ts";
import type { PlanStep } from "../../engine/goal/plan.ts";
import type { GoalStatus } from "../../engine/goal/report/status.ts";
import { count, dollars, duration } from "../../base/text/format.ts";
import { useNow } from "../kit/hooks.ts";
import type { Host, Tone } from "../kit/host.ts";
import { paragraphRows } from "../kit/labelled.tsx";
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
export function useReading(status: GoalStatus): {
  state: string;
  mark: string;
  tone: Tone;
  figure: (key: keyof Totals) => Figure;
} {
  const { tickingSince, until } = status;
  const now = Math.max(useNow(tickingSince !== undefined), tickingSince ?? 0);
  const totals = { ...status.totals, ms: status.totals.ms + now - (tickingSince ?? now) };
  const state = until === undefined ? status.state : `${status.state} ${duration(Math.max(0, until - now) + 999)}`;
  const flagged = status.mood === "done" && status.warnings.length > 0;
  return {
    ...(flagged ? { state: `${state}, with warnings`, mark: "!", tone: "warning" } : { state, ...MOODS[status.mood] }),
    figure: (key) => {
      const limit = status.limits[key];
      return {
        used: FORMATS[key](totals[key]),
        limit: limit > 0 ? FORMATS[key](limit).replace(/\.00$/, "") : "",
        tone: limit > 0 && totals[key] >= limit * 0.8 ? "warning" : "muted",
      };
    },
  };
}

const STEP_MARKS: Record<PlanStep["status"], { mark: string; tone: Tone }> = {
  todo: { mark: "○", tone: "muted" },
  doing: { mark: "●", tone: "accent" },
  done: { mark: "✓", tone: "success" },
  blocked: { mark: "‖", tone: "warning" },
  dropped: { mark: "✗", tone: "dim" },
};

export function contextShare({ tokens, window }: ContextUse, of = tokens): string {
  return of === undefined ? "?%" : `${Math.round((of / window) * 100)}%`;
}

/** Such as "2/4 · now: docs". */
export function planLine({ progress, mood }: GoalStatus): string {
  const { done, total, now } = progress;
  const label = now?.status === "blocked" ? "blocked" : mood === "busy" || now?.status === "doing" ? "now" : "next";
  return `${done}/${total}${now ? ` · ${label}: ${now.text}` : " steps"}`;
}

export function PlanBar({ status, cells }: { status: GoalStatus; cells: number }): ReactNode {
  const { done, total } = status.progress;
  const filled = Math.floor((done / Math.max(1, total)) * cells);
  return (
    <>
      <Span tone={MOODS[status.mood].tone}>{"█".repeat(filled)}</Span>
      <Span tone="dim">{"░".repeat(cells - filled)} </Span>
    </>
  );
}

/** A step with its mark and number, and the note under it. */
export function stepRows(host: Host, step: PlanStep, columns: number): ReactNode[] {
  const { mark, tone } = STEP_MARKS[step.status];
  const lead = `${mark} ${step.id}. `;
  const room = columns - lead.length;
  const note = step.status === "dropped" ? `dropped: ${step.note ?? ""}` : (step.note ?? "");
  const rows = [
    ...paragraphRows(host, step.text, room, step.status === "dropped" ? "dim" : undefined),
    ...paragraphRows(host, note, room, "muted"),
  ];
  return rows.map((row, index) => (
    <Fragment key={index}>
      <Span tone={tone}>{index === 0 ? lead : " ".repeat(lead.length)}</Span>
      {row}
    </Fragment>
  ));
}
