import { Box } from "ink";
import type { ReactNode } from "react";
import type { ProgressRow } from "../../engine/escalate/investigation/progress.ts";
import type { Store } from "../../base/store.ts";
import { dollars, duration } from "../../base/text/format.ts";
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
/** The least is always kept free, so that the row does not change its form with each file. */
const ACTIVITY_COLUMNS = { least: 10, most: 40 };
const NARROWEST_WITH_HINT = 36;

/** A row for each model. As the terminal narrows, figures give way to the file and the way out. */
export function OracleProgress({ startedAt, limits, rows }: Props): ReactNode {
  const { columns, covered, measure, oneLine, truncate } = useHost();
  const elapsed = duration(Math.max(0, useNow(true) - startedAt));
  const models = useStore(rows);
  const hint = !covered && columns >= NARROWEST_WITH_HINT ? CANCEL : "";
  const room = columns - (hint ? measure(hint) + 1 : 0);

  const draw = (row: ProgressRow, index: number): ReactNode => {
    const [asked, used] = [`${row.requests}/${limits.requests}`, `${row.tools}/${limits.tools}`];
    const spent = `${elapsed} · ${dollars(row.cost)}`;
    const name = oneLine(row.model);
    const short = name.slice(name.lastIndexOf("/") + 1);
    const forms = [
      ["● Oracle ", name, ` · requests ${asked} · tools ${used} · ${spent} · `],
      ["● Oracle ", short, ` · req ${asked} · tools ${used} · ${spent} · `],
      ["● Oracle ", short, ` · req ${asked} · ${spent} · `],
      ["● ", short, ` · req ${asked} · ${spent} · `],
      ["● ", short, ` · ${spent} · `],
    ];
    const narrowest = models.length > 1 ? ["● ", truncate(short, SHORTEST_MODEL)] : ["● Oracle", ""];
    const whole = oneLine(row.activity || "thinking");
    // The end of a path says the most.
    const wordings = [whole, ...["$1 ", ""].map((verb) => whole.replace(/^(reading|listing) (?:.*\/(?=.))?/, verb))];
    const roomAfter = (parts: string[]): number => room - measure(parts.join(""));
    const needed = Math.min(measure(wordings.at(-1) ?? ""), ACTIVITY_COLUMNS.most);
    const possible = forms.filter((parts) => roomAfter(parts) >= ACTIVITY_COLUMNS.least);
    const form = possible.find((parts) => roomAfter(parts) >= needed) ?? possible.at(-1);
    const [title, model, figures] = form ?? [...narrowest, ` ${elapsed} `];
    const activity = wordings.find((text) => measure(`${title}${model}${figures}${text}`) <= room) ?? wordings.at(-1);
    return (
      <Line key={index} aside={index === models.length - 1 && hint && <Span tone="dim">{hint}</Span>}>
        <Span tone="accent" bold>
          {title}
        </Span>
        <Span>{model}</Span>
        <Span tone="muted">
          {figures}
          {activity}
        </Span>
      </Line>
    );
  };
  return <Box flexDirection="column">{models.map(draw)}</Box>;
}
