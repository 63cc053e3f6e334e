import type { Auditor } from "../../engine/audit.ts";
import type { Suite } from "../suite.ts";

export function registerEscalate(_suite: Suite): Auditor {
  const reason = "No oracle is available.";
  return {
    settle: async () => ({ kind: "unavailable", reason }),
    audit: async () => ({ kind: "failed", reason }),
  };
}
