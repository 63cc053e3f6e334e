// The suite's entry for a Pi in this process, with the clock of the test that starts it.
import sidekicks from "../../src/index.ts";

export default (pi) => sidekicks(pi, globalThis.sidekicksTestClock);
