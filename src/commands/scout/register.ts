import type { Suite } from "../suite.ts";

export function registerScout(_suite: Suite): void {}
