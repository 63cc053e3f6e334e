import type { ReactNode } from "react";
import type { Status } from "../../engine/scout/report.ts";
import { Line, Span } from "../kit/text.tsx";

const TONES = { working: "accent", done: "success", trouble: "warning" } as const;

export function ScoutStatus({ kind, mark, text }: Status): ReactNode {
  return (
    <Line>
      <Span tone={TONES[kind]}>{mark} </Span>
      <Span tone={kind === "trouble" ? "warning" : "muted"}>scout: {text}</Span>
    </Line>
  );
}
