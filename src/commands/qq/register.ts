import type { Suite } from "../suite.ts";

export function registerQq(_suite: Suite): void {}
