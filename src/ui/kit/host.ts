import { createContext, use } from "react";
import type { Host, LineEditor, Size, Tone } from "../../base/view-contracts.ts";

export type { Host, LineEditor, Size, Tone };

export const HostContext = createContext<(Host & Size) | undefined>(undefined);

export function useHost(): Host & Size {
  const host = use(HostContext);
  if (!host) throw new Error("A view was drawn without a host.");
  return host;
}
