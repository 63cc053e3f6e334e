import { ORACLE_FLAGS, REVIEW_FLAGS } from "../../engine/escalate/question/arguments.ts";
import type { SystemHelp } from "../../base/systems.ts";
import { flagHelp } from "../../base/text/flags.ts";

export const HELP: SystemHelp = {
  oracle: {
    forms: [
      ["/oracle <question>", "Have a second model investigate, read-only"],
      ["/oracle --diff", "Have it review your uncommitted changes"],
      ["/oracle --fix [1,3] [flags of /goal]", REVIEW_FLAGS["--fix"].description],
      ["/oracle --recheck", REVIEW_FLAGS["--recheck"].description],
      ["/oracle --model <name>", "Get a second opinion on the last question"],
      ["/oracle", "Open this session's reports"],
      ["/oracle cancel", "Stop the investigation"],
    ],
    flags: flagHelp(ORACLE_FLAGS),
  },
  escalate: {
    forms: [
      ["/escalate <request>", "Have the main model brief the oracle, and respond to its report"],
      ["/escalate min <request>", "The same, with your own words and at most 500 bytes of context"],
      ["/escalate set", "Choose the oracle's model and thinking level"],
    ],
  },
};
