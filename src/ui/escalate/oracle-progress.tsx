import { Box } from "ink";
import type { ReactNode } from "react";
import type { Store } from "../../engine/store.ts";
import { dollars, duration } from "../../text/format.ts";
import { useNow, useStore } from "../kit/hooks.ts";
import { useHost } from "../kit/host.ts";
import { Line, Span } from "../kit/text.tsx";

interface Props {
  model: string;
  startedAt: number;
  limits: { requests: number; tools: number };
  counters: Store<{ requests: number; tools: number; cost: number }>;
}

const CANCEL = "/oracle cancel";
const SHORTEST_MODEL = 6;

/** One row. As the terminal narrows, words give way and the figures stay. */
export function OracleProgress({ model, startedAt, limits, counters }: Props): ReactNode {
  const { columns, measure, oneLine, truncate } = useHost();
  const { requests, tools, cost } = useStore(counters);
  const elapsed = duration(Math.max(0, useNow(true) - startedAt));
  const [asked, used] = [`${requests}/${limits.requests}`, `${tools}/${limits.tools}`];
  const name = oneLine(model);
  const shortName = name.slice(name.lastIndexOf("/") + 1);
  const full = ` · requests ${asked} · tools ${used} · ${elapsed} · ${dollars(cost)}`;
  const short = ` · req ${asked} · tools ${used} · ${elapsed} · ${dollars(cost)}`;
  const bare = ` ${asked} ${used} ${elapsed} ${dollars(cost)}`;

  const room = columns - 1;
  const cutName = truncate(shortName, Math.max(SHORTEST_MODEL, room - 2 - measure(bare)));
  const narrowest = { title: "● ", name: cutName, figures: bare, hint: "" };
  const layout = [
    { title: "● Oracle ", name, figures: full, hint: CANCEL },
    { title: "● Oracle ", name: shortName, figures: short, hint: CANCEL },
    { title: "● Oracle ", name: shortName, figures: short, hint: "" },
    { title: "● ", name: shortName, figures: short, hint: "" },
    narrowest,
  ].find((form) => measure(form.title + form.name + form.figures + (form.hint && `  ${form.hint}`)) <= room) ?? {
    ...narrowest,
    title: "●",
    name: "",
  };

  return (
    <Box paddingLeft={columns > 2 ? 1 : 0} flexDirection="column">
      <Line aside={layout.hint && <Span tone="dim">{layout.hint}</Span>}>
        <Span tone="accent" bold>
          {layout.title}
        </Span>
        <Span>{layout.name}</Span>
        <Span tone="muted">{layout.figures}</Span>
      </Line>
    </Box>
  );
}
