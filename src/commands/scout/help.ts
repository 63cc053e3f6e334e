import type { CommandHelp, SystemHelp } from "../../base/systems.ts";
import { flagHelp } from "../../base/text/flags.ts";
import { LEARN_FLAGS } from "./learn-flags.ts";

const SCOUT: CommandHelp = {
  forms: [
    ["/scout", "Show recent prompts with their picks, and the saving"],
    ["/scout pin <skill>", "Always offer this skill"],
    ["/scout hide <skill>", "Keep this skill from every offer, list and search"],
    ["/scout reset <skill>", "Undo pin or hide"],
    ["/scout learn [flags]", "Have a model write example prompts, for a better search"],
    ["/scout:skill-router on|off", "Offer only the skills that a prompt needs"],
    ["/scout:model-router on|off", "Choose a model role for each prompt"],
    ["/scout:short-circuit on|off", "Skip scouting for a trivial acknowledgment"],
    ["/scout:local-gate on|off", "Skip the side model when the search is confident"],
    ["/roles", "List the model roles, and choose their models"],
  ],
  flags: flagHelp(LEARN_FLAGS),
  keys: [
    ["p, h", "Pin or hide the selected skill, or undo that"],
    ["1 to 4", "Switch a module on or off for this session"],
  ],
};

export const HELP: SystemHelp = {
  scout: SCOUT,
  roles: SCOUT,
  "scout:skill-router": SCOUT,
  "scout:model-router": SCOUT,
  "scout:short-circuit": SCOUT,
  "scout:local-gate": SCOUT,
};
