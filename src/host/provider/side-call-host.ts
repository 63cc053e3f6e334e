import type { SessionManager } from "@earendil-works/pi-coding-agent";
import type { SideCallHost } from "./side-call.ts";
import type { Suite } from "../suite.ts";

export function sideCallHost({ pi, session }: Suite): SideCallHost {
  const { modelRegistry, sessionManager } = session.ctx;
  const sessionId = sessionManager.getSessionId();
  return {
    sessionId,
    closed: session.closed,
    settings: () => pi.getSettings(),
    stream: (model, context, options) => modelRegistry.streamSimple(model, context, options),
    sessionHeaders: (provider) =>
      Object.fromEntries(
        Object.entries(session.mainHeaders.get(provider) ?? {}).filter(
          (header): header is [string, string] => header[1]?.includes(sessionId) ?? false,
        ),
      ),
    recordUsage: (record) => {
      // Older hosts have the method on their session manager only.
      if (typeof pi.appendUsage === "function") pi.appendUsage(record);
      else (sessionManager as SessionManager).appendUsage(record.kind, record.provider, record.model, record.usage);
    },
  };
}
