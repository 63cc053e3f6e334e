import { asData } from "../../../base/text/plain.ts";
import type { GoalWorktree } from "../schema.ts";

/** Tells the model where it works. */
export function worktreeText({ root, checkout, branch, missing }: GoalWorktree): string {
  return [
    "You work in a git worktree of your own, made from the user's files as they were when the goal began.",
    asData("worktree", `Yours: ${root}\nYour branch: ${branch}\nThe user's checkout: ${checkout}`),
    "The user works on in the checkout. Change nothing there, and link nothing to it: where a path leads there, use the same path in your worktree.",
    "Stay on your branch, and leave git's stash and configuration alone. Your changes are committed for you. If you commit, add only files that you changed.",
    missing.length > 0 &&
      `These were not brought along, so install or build what you need:\n${asData("missing", missing.join("\n"))}`,
  ]
    .filter(Boolean)
    .join("\n");
}
