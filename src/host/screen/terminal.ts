// What the suite reads off Pi's terminal interface. For the TUI only.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import type { UiBundle } from "../../base/view-contracts.ts";
import type { Scope } from "../session/scope.ts";

/** The Pi session to draw in. */
export interface Screen {
  readonly ctx: ExtensionContext;
  readonly scope: Scope;
  loadUi(): Promise<UiBundle>;
}

const terminals = new WeakMap<object, TUI>();

/** Only a component factory is handed the TUI. It outlives the session. */
export function tuiOf(session: Pick<Screen, "ctx">): TUI {
  if (!terminals.has(session)) {
    const { ui } = session.ctx;
    ui.setWidget("sidekicks:focus", (tui) => {
      terminals.set(session, tui);
      return { render: () => [], invalidate: () => {} };
    });
    ui.setWidget("sidekicks:focus", undefined);
  }
  return terminals.get(session) as TUI;
}

/** Returns a function that says which component has the keyboard. */
export function focusOf(session: Pick<Screen, "ctx">): () => Component | undefined {
  const tui = tuiOf(session) as TUI & { getFocusedComponent?(): Component | null };
  return () => tui.getFocusedComponent?.() ?? undefined;
}

/** Pi's editor, or another extension's in its place. No dialog has this method. */
export function isEditor(component: Component | undefined): boolean {
  return typeof (component as { getText?: unknown } | undefined)?.getText === "function";
}

export function showsSuggestions(editor: Component | undefined): boolean {
  return (editor as { isShowingAutocomplete?(): boolean } | undefined)?.isShowingAutocomplete?.() ?? false;
}
