import { asData, errorText } from "../../../../base/text/plain.ts";
import { asReason, isLive } from "../../goal.ts";
import { mergeFlags } from "../../input/flags.ts";
import type { Check, Objection, Trial } from "../check.ts";
import { shortList } from "../flags/flag.ts";
import { hashMatches } from "./matching-files.ts";
import type { Author } from "./protection.ts";

export const protect: Check = {
  id: "protect",

  async prepare({ goal, flags, typed, deps, options, baseline, warnings }) {
    const known = flags.unprotect ? [] : baseline.protected;
    baseline.protected = [];
    for (const pattern of new Set(mergeFlags({ limits: {}, protect: goal.options.protect }, flags).protect)) {
      try {
        const group = known.find((earlier) => earlier.pattern === pattern);
        baseline.protected.push(group ?? { pattern, files: await hashMatches(deps.folders, pattern) });
      } catch (error) {
        if (typed.protect?.includes(pattern)) return errorText(error);
        // A standing pattern cannot suit every project.
        warnings.push(`${errorText(error)} The goal goes without it.`);
      }
    }
    options.protect = baseline.protected.length > 0 ? baseline.protected.map(({ pattern }) => pattern) : undefined;
    return deps.protection.copyOriginals({ ...goal, baseline }, known);
  },

  run: (trial) => mend(trial, isLive(trial.goal) ? "unknown" : "user"),

  describe: ({ options: { protect: patterns } }) =>
    patterns && {
      name: "Protected files",
      label: "Protect",
      subjects: patterns,
      need: "no change to",
      rule: `Files that match these must stay as they are:\n${asData("protected", patterns.join("\n"))}`,
    },
};

/** The verify command runs the model's code, which can write too. */
export const protectAgain: Check = {
  id: "protect",
  run: async (trial) => trial.checks.verify && mend(trial, "model"),
};

/** `author` is who has made the changes that are not yet known. */
async function mend({ goal, deps, checks }: Trial, author: Author): Promise<Objection | void> {
  const patterns = goal.options.protect;
  if (!patterns) return undefined;
  const lost = patterns.filter((pattern) => !goal.baseline?.protected.some((group) => group.pattern === pattern));
  const { restored, left } = await deps.protection.mend(goal, author);
  const open = [...lost.map((pattern) => `the files of ${pattern} were not recorded`), ...left];
  const evidence = shortList([...open, ...restored]).join("\n");
  const summary =
    open.length > 0
      ? "protected files differ"
      : evidence
        ? "protected files were put back"
        : "no protected file differs";
  checks.protect = { passed: !evidence, summary, evidence };
  if (!evidence) return undefined;
  if (open.length === 0) {
    const advice =
      "you changed files that the user has protected. They have been put back for you, so run no git command on them. " +
      "Meet the objective without changing them.";
    return { reason: summary, advice, evidence };
  }
  const more = open.length > 1 ? ` /goal log names ${open.length - 1} more.` : "";
  const reason = `the protected file ${asReason(open[0] ?? "")}. If you resume, it stays as it is then.${more}`;
  const advice =
    "protected files differ, and the user has to look at them.\n" +
    "Once the goal is resumed, that is settled: leave these files as they are, and call update_goal again.";
  return { reason: summary, advice, evidence, pause: { cause: "blocked", reason } };
}
