import { Fragment, type ReactNode } from "react";
import type { ThreadStatus } from "../../engine/qq/thread/status.ts";
import { Dot, Line, Span } from "../kit/text.tsx";

/** The editor's title gives the phase, which is the first fact. */
export function ThreadFooter({ status }: { status: ThreadStatus }): ReactNode {
  return (
    <Line>
      <Span tone="accent">qq </Span>
      {status.facts.slice(1).map((fact, index) => (
        <Fragment key={fact}>
          {index > 0 && <Dot />}
          <Span tone="muted">{fact}</Span>
        </Fragment>
      ))}
    </Line>
  );
}
