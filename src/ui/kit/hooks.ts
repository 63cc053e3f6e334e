import { useStdin } from "ink";
import { useEffect, useEffectEvent, useLayoutEffect, useState, useSyncExternalStore } from "react";
import type { Store } from "../../base/store.ts";
import { useHost } from "./host.ts";

/** Hears raw input. Ink's own parser knows neither the user's keybindings nor a prompt Escape. */
export function useKeys(handler: (data: string) => void): void {
  const { stdin } = useStdin();
  const onData = useEffectEvent(handler);
  useLayoutEffect(() => {
    const listener = (data: string): void => onData(data);
    stdin.on("data", listener);
    return () => void stdin.off("data", listener);
  }, [stdin]);
}

export function useStore<T>(store: Store<T>): T {
  return useSyncExternalStore(store.subscribe, store.get);
}

/** The time, renewed every second while `ticking`. */
export function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return undefined;
    const timer = setInterval(() => setNow(Date.now()), 1000).unref();
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

/** How many rows a key moves a list: negative is up, and 0 is any other key. */
export function useStep(pageRows: number): (data: string) => number {
  const { isAction } = useHost();
  return (data) => {
    if (isAction(data, "tui.select.up")) return -1;
    if (isAction(data, "tui.select.down")) return 1;
    if (isAction(data, "tui.select.pageUp")) return -pageRows;
    return isAction(data, "tui.select.pageDown") ? pageRows : 0;
  };
}

export interface Scrolled<T> {
  visible: T[];
  /** Such as "3-9/20". Empty when every row fits. */
  position: string;
}

/** A window over `rows` that the selection keys move. */
export function useScroll<T>(rows: readonly T[], height: number): Scrolled<T> {
  const [wanted, setWanted] = useState(0);
  const last = Math.max(0, rows.length - height);
  const top = Math.min(wanted, last);
  const step = useStep(height);
  useKeys((data) => {
    const delta = step(data);
    if (delta !== 0) setWanted(Math.max(0, top + delta));
  });
  return {
    visible: rows.slice(top, top + height),
    position: last > 0 ? `${top + 1}-${top + height}/${rows.length}` : "",
  };
}
