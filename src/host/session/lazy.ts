import type { Lazy } from "../suite.ts";

/** Pi's loader hands out half-evaluated modules to imports that overlap, so loads take turns. */
let lastLoad: Promise<unknown> = Promise.resolve();

export function lazy<T>(load: () => Promise<T>): Lazy<T> {
  let loading: Promise<T> | undefined;
  let value: T | undefined;
  return {
    get: () => {
      if (!loading) lastLoad = loading = lastLoad.then(load, load).then((result) => (value = result));
      return loading;
    },
    get loaded() {
      return value;
    },
  };
}
