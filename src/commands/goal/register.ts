import type { Auditor } from "../../engine/audit.ts";
import type { Suite } from "../suite.ts";

export function registerGoal(_suite: Suite, _auditor: Auditor): void {}
