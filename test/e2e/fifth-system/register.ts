// A toy system, written as docs/dev/architecture.md says. The test copies it to src/commands/tally.
import { handOff } from "../../../src/host/handoff/hand-off.ts";
import { say } from "../../../src/host/screen/output.ts";
import { openPanel } from "../../../src/host/screen/show.ts";

const COUNTING = { label: "a tally", holdsGoal: true, routesSkills: false };

export function registerTally(suite) {
  const { pi, session } = suite;
  let runs = 0;
  session.handoff.carry("tally", { leave: () => runs, arrive: (carried) => void (runs = carried) });
  session.coordinator.onSettled(({ traits }) => void (runs += Number(traits === COUNTING)));
  const show = () => openPanel(session, "TallyPanel" as never, (close) => ({ runs, close }) as never);
  const move = () =>
    handOff(suite, {
      next: () => ({ entries: [], name: "moved on" }),
      onWait: (what) => what && say(session.ctx, `Waiting for ${what}`),
      signal: session.scope.signal,
    });
  const count = () => session.coordinator.run(COUNTING, { kind: "user", text: "count" });
  pi.registerCommand("tally", { handler: async (args) => session.scope.task({ show, move }[args] ?? count) });
  pi.events.on("tally:move", session.scope.guard(move));
}
