import { loadDraw } from "../../ui/bridge/show.ts";
import type { ReportCardProps } from "../../ui/escalate/report-card.tsx";
import type { Session } from "../suite.ts";

interface Cards {
  /** `data` is what a report's entry or message stores. */
  lines(data: unknown, width: number): string[];
  forget(): void;
}

/** Draws the reports in the transcript. Pi asks for their lines on every frame, so they are kept. */
export async function createCards(session: Session): Promise<Cards | undefined> {
  if (session.closed.aborted) return undefined;
  const draw = await loadDraw(session);
  let drawn = new WeakMap<ReportCardProps, { width: number; lines: string[] }>();
  // Pi has drawn the cards empty by now. A renderer cannot ask for a frame, but any status change brings one.
  setImmediate(() => {
    if (!session.closed.aborted) session.ctx.ui.setStatus("sidekicks:redraw", undefined);
  });
  return {
    lines(data, width) {
      if (!isCard(data)) return [];
      if (drawn.get(data)?.width !== width) drawn.set(data, { width, lines: draw("ReportCard", data, width) });
      return drawn.get(data)?.lines ?? [];
    },
    forget: () => void (drawn = new WeakMap()),
  };
}

function isCard(data: unknown): data is ReportCardProps {
  const { model, answer } = (data ?? {}) as Record<string, unknown>;
  return typeof model === "string" && typeof answer === "string";
}
