import { Box } from "ink";
import type { ReactNode } from "react";
import type { ProgressRow } from "../../engine/escalate/progress.ts";
import type { Store } from "../../engine/store.ts";
import { dollars, duration } from "../../text/format.ts";
import { useNow, useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { Line, Span } from "../kit/text.tsx";

interface Props {
  startedAt: number;
  limits: { requests: number; tools: number };
  rows: Store<ProgressRow[]>;
}

const CANCEL = "/oracle cancel";
const SHORTEST_MODEL = 6;
/** From here on, what a model is doing fits beside its figures. */
const ONE_ROW_COLUMNS = 120;

/** Each model's figures, and what it is doing. As the terminal narrows, words give way and the figures stay. */
export function OracleProgress({ startedAt, limits, rows }: Props): ReactNode {
  const { columns, covered } = useHost();
  const elapsed = duration(Math.max(0, useNow(true) - startedAt));
  const models = useStore(rows);
  return (
    <Box paddingLeft={columns > 2 ? 1 : 0} flexDirection="column">
      {models.map((row, index) => (
        <ModelRows
          key={index}
          {...{ row, limits, elapsed }}
          hint={index === models.length - 1 && !covered ? CANCEL : ""}
        />
      ))}
    </Box>
  );
}

function ModelRows(props: { row: ProgressRow; limits: Props["limits"]; elapsed: string; hint: string }): ReactNode {
  const { row, limits, elapsed, hint } = props;
  const { columns, measure, oneLine, truncate } = useHost();
  const isOneRow = columns >= ONE_ROW_COLUMNS;
  const [asked, used] = [`${row.requests}/${limits.requests}`, `${row.tools}/${limits.tools}`];
  const spent = `${elapsed} · ${dollars(row.cost)}`;
  const name = oneLine(row.model);
  const shortName = name.slice(name.lastIndexOf("/") + 1);
  const room = isOneRow ? columns * 0.62 : columns - 1;
  const least = ` · req ${asked} · ${spent}`;
  const { title, model, figures } = [
    { title: "● Oracle ", model: name, figures: ` · requests ${asked} · tools ${used} · ${spent}` },
    { title: "● Oracle ", model: shortName, figures: ` · req ${asked} · tools ${used} · ${spent}` },
    { title: "● Oracle ", model: shortName, figures: least },
  ].find((form) => measure(form.title + form.model + form.figures) <= room) ?? {
    title: "● ",
    model: truncate(shortName, Math.max(SHORTEST_MODEL, Math.floor(room) - 2 - measure(least))),
    figures: least,
  };

  const activityRoom = columns - 5 - measure(hint) - (isOneRow ? measure(title + model + figures) : 0);
  const whole = oneLine(row.activity || "thinking");
  // The end of a path says the most.
  const activity = measure(whole) > activityRoom ? whole.replace(/^(reading|listing) .*\/(?=.)/, "$1 ") : whole;
  const aside = hint && <Span tone="dim">{hint}</Span>;
  return (
    <>
      <Line aside={isOneRow && aside}>
        <Span tone="accent" bold>
          {title}
        </Span>
        <Span>{model}</Span>
        <Span tone="muted">{figures + (isOneRow ? ` · ${activity}` : "")}</Span>
      </Line>
      {isOneRow ? null : (
        <Line aside={aside}>
          <Span tone="muted">{`  ${activity}`}</Span>
        </Line>
      )}
    </>
  );
}
