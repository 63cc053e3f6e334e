import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { entriesNamed, workEntries } from "../../../../src/engine/goal/checkpoints/entries.ts";
import { CheckpointKeeper } from "../../../../src/engine/goal/checkpoints/keeper.ts";
import { draftRedo, draftUndo } from "../../../../src/engine/goal/checkpoints/undo.ts";
import { newGoal, NOTHING } from "../../../../src/engine/goal/goal.ts";
import { GoalStore } from "../../../../src/engine/goal/storage/goal-store.ts";
import { commitAll } from "../../../support/git.ts";
import { useTree } from "../../shared/read-only/support.ts";

/** Thirty numbered lines, as `seq 30` prints them. */
export const LINES = Array.from({ length: 30 }, (_, index) => `${index + 1}\n`).join("");

/** A goal in a real repository, without Pi. Shell scripts stand for the model's work and for the user's. */
export function useGoal(files: Record<string, string> = { f: LINES }) {
  const { root, home } = useTree(files);
  const git = commitAll(root);
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  const store = new GoalStore(join(home, "agent"));
  const warnings: string[] = [];
  const keeper = new CheckpointKeeper({
    store,
    folders: { cwd: root, sessions: home },
    now: Date.now,
    warn: (text) => warnings.push(text),
  });
  const goal: any = newGoal("Fix the parser", { limits: NOTHING, retry: false });
  goal.baseline = { tree: git("rev-parse", "HEAD^{tree}").trim(), checkers: [], protected: [] };
  const sh = (script: string) => execFileSync("sh", ["-ec", script], { cwd: root, encoding: "utf8", stdio: "pipe" });
  const using = <T>(use: (history) => Promise<T>, cwd = root) => keeper.with(goal, cwd, use);
  const write = (draftIn, cwd?) =>
    using(async (history) => {
      const draft = await draftIn(history);
      return { ...draft, copies: await draft.write() };
    }, cwd);
  const plan = () => (goal.plan.at(-1)?.status === "todo" ? goal.plan.at(-1) : undefined);
  const open = () => {
    const id = goal.plan.length + 1;
    if (!plan()) goal.plan.push({ id, text: `Step ${id}`, status: "todo", author: "user" });
  };
  return {
    root,
    home,
    git,
    sh,
    goal,
    keeper,
    warnings,
    using,
    write,
    folder: store.folder(goal.id),
    read: (path: string) => (existsSync(join(root, path)) ? readFileSync(join(root, path), "utf8") : undefined),
    start: () => keeper.starts(goal),
    stop: () => keeper.stops(goal),
    resume: () => keeper.resumes(goal),
    /** Works on a step without finishing it. */
    begin: (script: string) => (open(), sh(script)),
    async step(script: string) {
      open();
      sh(script);
      const done = { ...plan(), status: "done", note: `Note ${plan().id}` };
      await keeper.planned(goal, [done]);
      goal.plan.splice(-1, 1, done);
    },
    undo: (word: string | number, cwd?) =>
      write((history) => {
        const entries = workEntries(history.checkpoints).filter(({ undone }) => !undone);
        return draftUndo(history, word === "all" ? entries : entriesNamed(entries, String(word)));
      }, cwd),
    redo: () => write(draftRedo),
    async ownPaths() {
      const { workTree, from, to } = await keeper.ownWork(goal);
      return (await workTree.changes(from, to)).map(({ path, kind }) => `${path} ${kind}`);
    },
  };
}
