import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import type { CommandHelp } from "../../base/systems.ts";
import { HELP_REQUEST } from "../../host/session/switchable.ts";
import type { Session, Systems } from "../../host/suite.ts";
import { completeFrom } from "../complete.ts";
import { showCost } from "./cost.ts";
import { showHelp } from "./help.ts";
import { showOverview } from "./overview.ts";

export { showHelp };

const COST = "Show what the sidekicks spent, by system, project and day";

const HELP: CommandHelp = {
  forms: [
    ["/sidekicks", "Show each sidekick's state and commands, and set things up"],
    ["/sidekicks cost [7d]", COST],
  ],
};

const VERBS: AutocompleteItem[] = [
  { value: "cost", label: "cost", description: COST },
  { value: "help", label: "help", description: "Show the forms of this command" },
];

export function runSidekicks(pi: ExtensionAPI, session: Session, systems: Systems, args: string): Promise<void> {
  const period = /^\s*costs?(\s.*|)$/is.exec(args)?.[1];
  if (HELP_REQUEST.test(period ?? args)) return showHelp(session, "/sidekicks", [HELP]);
  return period === undefined ? showOverview(pi, session, systems) : showCost(session, period.trim());
}

export function completeSidekicks(typed: string): AutocompleteItem[] | null {
  return completeFrom(VERBS, typed);
}
