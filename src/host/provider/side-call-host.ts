import { usageKind } from "../../base/usage.ts";
import { recordSpend } from "../session/spend.ts";
import type { SideCallHost } from "./side-call.ts";
import type { Suite } from "../suite.ts";

export function sideCallHost({ pi, session }: Pick<Suite, "pi" | "session">): SideCallHost {
  const { modelRegistry, sessionManager } = session.ctx;
  const sessionId = sessionManager.getSessionId();
  return {
    sessionId,
    closed: session.scope.signal,
    clock: session.clock,
    settings: () => pi.getSettings(),
    stream: (model, context, options) => modelRegistry.streamSimple(model, context, options),
    sessionHeaders: (provider) =>
      Object.fromEntries(
        Object.entries(session.mainHeaders.get(provider) ?? {}).filter(
          (header): header is [string, string] => header[1]?.includes(sessionId) ?? false,
        ),
      ),
    recordUsage: (record) => {
      session.entries.usage(record);
      recordSpend(session, record.kind.replace(usageKind(""), ""), record.usage);
    },
  };
}
