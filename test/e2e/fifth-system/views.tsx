import { useKeys } from "../../../src/ui/kit/hooks.ts";
import { Panel, useHints } from "../../../src/ui/kit/panel.tsx";
import { Line } from "../../../src/ui/kit/text.tsx";

function TallyPanel({ runs, close }) {
  useKeys(() => close());
  return (
    <Panel title="Tally" hints={[useHints().cancel("close")]}>
      <Line>{`Runs so far: ${runs}`}</Line>
    </Panel>
  );
}

export const tallyViews = { TallyPanel };
