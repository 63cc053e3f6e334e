import { loadDraw, type PropsOf, type ViewName } from "./show.ts";
import type { Session } from "../suite.ts";

interface Cards {
  /** `data` is what the card's entry or message stores. */
  lines(view: ViewName, data: unknown, width: number): string[];
  forget(): void;
}

/** Draws our cards in the transcript. Pi asks for their lines on every frame, so they are kept. */
export async function createCards(session: Session): Promise<Cards> {
  const draw = await loadDraw(session);
  let drawn = new WeakMap<object, { width: number; lines: string[] }>();
  // Pi has drawn the cards empty by now. A renderer cannot ask for a frame, but any status change brings one.
  session.scope.after(0, () => session.ctx.ui.setStatus("sidekicks:redraw", undefined));
  return {
    lines(view, data, width) {
      if (typeof data !== "object" || data === null) return [];
      if (drawn.get(data)?.width !== width) {
        drawn.set(data, { width, lines: draw(view, data as PropsOf<ViewName>, width) });
      }
      return drawn.get(data)?.lines ?? [];
    },
    forget: () => void (drawn = new WeakMap()),
  };
}
