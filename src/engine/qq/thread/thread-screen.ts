import { statusOf, type ThreadStatus } from "./status.ts";
import type { ThreadState } from "./thread.ts";
import { type Draw, loadDraw, statusLine } from "../../../host/screen/show.ts";
import type { Session } from "../../../host/suite.ts";
import { threadAutocomplete } from "./autocomplete.ts";
import { showEditorTitle } from "../../../host/screen/editor.ts";

/** Returns a function that brings the footer status and the editor's title up to date with `state`. */
export function createThreadScreen(session: Session, state: () => ThreadState): (secondsLeft?: number) => void {
  const footer = statusLine(session, "sidekicks:qq");
  const isTui = session.ctx.mode === "tui";
  let status: ThreadStatus | undefined;
  let draw: Draw | undefined;
  let hideTitle: (() => void) | undefined;
  // Pi draws the editor on every frame.
  let drawn: { key: string; line: string } | undefined;

  const title = (width: number): string => {
    const key = `${width} ${session.ctx.ui.theme.fg("accent", JSON.stringify(status))}`;
    if (drawn?.key !== key) drawn = { key, line: (status && draw?.("ThreadTitle", { status }, width)[0]) ?? "" };
    return drawn.line;
  };
  const updateTitle = (): void => {
    if (status && draw) hideTitle ??= showEditorTitle(session, title);
    else {
      hideTitle?.();
      hideTitle = undefined;
    }
  };

  if (isTui) {
    session.ctx.ui.addAutocompleteProvider((inner) => threadAutocomplete(inner, state));
    session.scope.onEnd(() => hideTitle?.());
    session.scope.task(async () => {
      draw = await session.scope.wait(loadDraw(session));
      updateTitle();
    });
  }
  return (secondsLeft) => {
    const now = statusOf(state());
    status = now && { ...now, secondsLeft };
    if (status) footer.show("ThreadFooter", { status }, ["qq", ...status.facts].join(" · "));
    else footer.clear();
    updateTitle();
  };
}
