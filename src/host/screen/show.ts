import { type Component, getKeybindings } from "@earendil-works/pi-tui";
import type { ComponentProps, ComponentType } from "react";
import { oneLine } from "../../base/text/plain.ts";
import type { UiBundle, Views } from "../../base/view-contracts.ts";
import { type InkComponent, inkComponent, type Surface } from "./bridge/component.ts";
import { createHost, fitFrame } from "./bridge/pi-host.ts";
import { hasEditorTitle } from "./editor.ts";
import { focusOf, isEditor, type Screen } from "./terminal.ts";

export type ViewName = keyof Views;
export type PropsOf<N extends ViewName> = ComponentProps<Views[N]>;

/** Draws a passive view at a given width. */
export type Draw = <N extends ViewName>(name: N, props: PropsOf<N>, width: number) => string[];

const panels = new WeakSet<Component>();
let loading: Promise<UiBundle> | undefined;

function loadInk(screen: Screen): Promise<UiBundle> {
  return (loading ??= screen.loadUi());
}

function viewOf(ink: UiBundle, name: ViewName): ComponentType<object> {
  return ink.views[name] as ComponentType<object>;
}

function mountView(ink: UiBundle, name: ViewName, props: object, surface: Surface): InkComponent {
  return inkComponent((host, size, onFrame) => ink.mount(viewOf(ink, name), props, host, size, onFrame), surface);
}

/** A handoff may close a panel of ours. One that holds typed text says so through `handoff.delayWhile`. */
export function isOwnPanel(component: Component | undefined): boolean {
  return component !== undefined && panels.has(component);
}

/**
 * Shows an interactive view in the editor's place, in the TUI only. Resolves with what the view passes to `close`,
 * or with nothing when the session ends first.
 */
export async function openPanel<N extends ViewName, R = void>(
  screen: Screen,
  name: N,
  props: (close: (result?: R) => void) => PropsOf<N>,
): Promise<R | undefined> {
  const ink = await loadInk(screen);
  if (screen.scope.signal.aborted) return undefined;
  // Pi leaves its own promise pending when it resets the UI.
  return new Promise((resolve, reject) => {
    screen.ctx.ui
      .custom<void>((tui, theme, keys, done) => {
        let open = true;
        const close = (result?: R): void => {
          resolve(result);
          if (!open) return;
          open = false;
          if (!screen.scope.signal.aborted) done();
        };
        const panel = mountView(ink, name, props(close), { tui, theme, keys, close, cwd: screen.ctx.cwd });
        panel.handleInput = screen.scope.guard(panel.handleInput.bind(panel));
        panels.add(panel);
        return panel;
      })
      .catch(reject);
  });
}

/** Shows a live view above the editor, until the returned function is called. Does nothing outside the TUI. */
export function showWidget<N extends ViewName>(screen: Screen, name: N, props: PropsOf<N>): () => void {
  if (screen.ctx.mode !== "tui") return () => {};
  const key = `sidekicks:${name}`;
  let wanted = true;
  screen.scope.task(async () => {
    const ink = await screen.scope.wait(loadInk(screen));
    if (!wanted) return;
    const focused = focusOf(screen);
    const isCovered = (): boolean => !isEditor(focused()) || hasEditorTitle(screen);
    screen.ctx.ui.setWidget(key, (tui, theme) =>
      mountView(ink, name, props, { tui, theme, keys: getKeybindings(), isCovered, cwd: screen.ctx.cwd }),
    );
  });
  return () => {
    if (wanted && !screen.scope.signal.aborted) screen.ctx.ui.setWidget(key, undefined);
    wanted = false;
  };
}

/** Loads Ink, for passive views that Pi asks for synchronously, such as the editor's title. For the TUI only. */
export async function loadDraw(screen: Screen): Promise<Draw> {
  const host = createHost(screen.ctx.ui.theme, getKeybindings(), screen.ctx.cwd);
  const ink = await loadInk(screen);
  return (name, props, width) =>
    fitFrame(ink.draw(viewOf(ink, name), props, host, { columns: Math.max(1, width), rows: 1 }), width);
}

/** A status is drawn once, and the terminal may grow afterwards. */
const STATUS_COLUMNS = 400;

export interface StatusLine {
  /** `plain` is what an RPC client gets. */
  show<N extends ViewName>(name: N, props: PropsOf<N>, plain: string): void;
  clear(): void;
}

/** Pi joins all statuses on one footer line, in the order of their keys, and cuts that line to fit. */
export function statusLine(screen: Screen, key: string): StatusLine {
  let latest = 0;
  let shown = false;
  const set = (text: string | undefined, turn: number): void => {
    if (turn !== latest || screen.scope.signal.aborted) return;
    shown = text !== undefined;
    screen.ctx.ui.setStatus(key, text);
  };
  // The TUI clears its statuses when a session ends, but an RPC client has to be told.
  screen.scope.onEnd(() => {
    if (shown) screen.ctx.ui.setStatus(key, undefined);
  });
  return {
    show(name, props, plain) {
      const turn = ++latest;
      if (screen.scope.signal.aborted) return;
      if (screen.ctx.mode !== "tui") return set(oneLine(plain), turn);
      screen.scope.task(async () => set((await loadDraw(screen))(name, props, STATUS_COLUMNS)[0], turn));
    },
    clear: () => set(undefined, ++latest),
  };
}
