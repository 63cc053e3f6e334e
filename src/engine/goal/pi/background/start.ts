// /goal --background and /goal resume --background.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";
import { isWithin } from "../../../../base/paths.ts";
import { worktreesFolder } from "../../../../base/project.ts";
import { saveFile } from "../../../../base/save-file.ts";
import { errorText } from "../../../../base/text/plain.ts";
import { isInGoalShell } from "../../../../host/process/goal-mark.ts";
import { launchObstacle, recordLaunch } from "../../../../host/process/launch.ts";
import { afterLastInfo, NO_MODEL, showText } from "../../../../host/screen/output.ts";
import { type BackgroundSetup, readSetup, type WorktreeSource, writeSetup } from "../../background/setup.ts";
import { isBackground } from "../../background/worker.ts";
import { repositoryAt, repositoryRootOf } from "../../background/worktree.ts";
import { createBranch, defaultBranchName } from "../../checkpoints/branch.ts";
import { keepObjects } from "../../checkpoints/refs.ts";
import { gapsAtStart } from "../../checks/baseline.ts";
import type { Baseline } from "../../evidence.ts";
import { type Goal, isLive, isUnfinished, NOTHING } from "../../goal.ts";
import { type Flags, mergeFlags } from "../../input/flags.ts";
import { goalsInFolder } from "../../listing/news.ts";
import { lastExchange } from "../../prompts/exchange.ts";
import type { GoalOptions, GoalWorktree } from "../../schema.ts";
import { withQuotes } from "../../user-words.ts";
import type { Connection } from "../connection.ts";
import { FROM_GOAL_SHELL, restartObstacle, sessionsFolder, startWorker } from "./launch.ts";

interface TypedStart {
  flags: Flags;
  /** What followed /goal. */
  line: string;
  /** Tells the user of these warnings, and of the line's own. */
  sayNotices: (warnings: readonly string[]) => void;
}

const cannot = (why: string): { reason: string } => ({ reason: `No goal can go to the background: ${why}.` });

/** The typed flags over the standing ones. */
export function flagsInForce({ runtime: { host } }: Connection, typed: Flags): Flags {
  const standing = host.settings.standingFlags;
  return "problem" in standing ? typed : mergeFlags(standing, typed);
}

/** Refuses what this Pi would refuse, records the files, and leaves the rest to the worker. */
export async function startInBackground(
  connection: Connection,
  draft: Goal,
  { flags: typed, line, sayNotices }: TypedStart,
): Promise<{ reason: string } | void> {
  const { suite, runtime } = connection;
  const { host } = runtime;
  const { scope, clock } = suite.session;
  const setup = await scope.wait(recordSetup(connection, line));
  if ("reason" in setup) return setup;
  const { dailyCap } = runtime.facts();
  if (dailyCap) return cannot(dailyCap);
  const folder = host.store.folder(draft.id);
  // The worker prepares the goal again in its own folder, and runs the first verify there.
  const prepared = await scope.wait(host.proof.prepareStart(draft, { ...typed, firstVerify: false }));
  folder.remove();
  if ("reason" in prepared) return prepared;
  const { options, baseline } = prepared;
  const words = withQuotes(draft.words, lastExchange(host.transcript.getBranch(), draft.objective));
  try {
    const place =
      flagsInForce(connection, typed).worktree === false ? {} : await planWorktree(connection, draft, baseline);
    const { worktree, source, cwd = host.cwd, notice } = place;
    const goal = { ...draft, options, words, worktree, startedElsewhere: true };
    writeSetup(folder, { ...setup, source });
    folder.write({ cwd, project: host.project, updatedAt: clock.now(), goal, totals: NOTHING });
    sayNotices([...prepared.warnings, ...(notice ? [notice] : []), ...goalsInFolder(host, cwd, goal.id)]);
    const reason = await startWorker(connection, folder);
    return reason ? { reason } : await announce(connection, goal, options);
  } catch (error) {
    return cannot(errorText(error));
  }
}

/** Hands the session's goal to a worker, which goes on in a copy of the session. This one stays the user's. */
export async function moveToBackground(
  connection: Connection,
  { id }: Goal,
  flags: Flags,
  line: string,
): Promise<{ reason: string } | void> {
  const { suite, runtime } = connection;
  const { host } = runtime;
  const { ctx, scope, clock, coordinator } = suite.session;
  const folder = host.store.folder(id);
  const setup = isBackground(folder) ? readSetup(folder) : await scope.wait(recordSetup(connection, ""));
  if (setup && "reason" in setup) return setup;
  if (coordinator.held) return cannot("a side thread is open. Close it with /nvm or /merge first");
  if (!isLive(runtime.goal) && !ctx.isIdle()) return { reason: "Pi is working. Wait for it, or press Escape." };
  const obstacle =
    runtime.goal &&
    (await scope.wait(
      restartObstacle(connection, setup, { goal: runtime.goal, cwd: host.cwd, totals: runtime.totals() }, flags),
    ));
  if (obstacle || !setup) return { reason: obstacle ?? "" };

  if (isLive(runtime.goal)) {
    runtime.dispatch({ type: "pause", cause: "user", reason: "it moves to the background" });
    ctx.abort();
    await scope.wait(coordinator.atRest());
  }
  await scope.wait(host.checkpoints.settled);
  const { goal } = runtime;
  if (!goal || goal.id !== id || !isUnfinished(goal)) return { reason: "The goal has ended meanwhile." };
  const { sessionManager } = ctx;
  const sessionFile = join(sessionsFolder(folder), `${clock.now()}_${sessionManager.getSessionId()}.jsonl`);
  // With the same session id, a provider finds the same cache.
  const entries = [sessionManager.getHeader(), ...sessionManager.getBranch()];
  saveFile(sessionFile, entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
  writeSetup(folder, setup);
  runtime.dispatch({ type: "closing", reason: "", successor: { file: sessionFile } });
  folder.write({
    cwd: host.cwd,
    project: host.project,
    sessionFile,
    updatedAt: clock.now(),
    goal,
    totals: runtime.totals(),
  });
  const reason = await startWorker(connection, folder, line.replace(/^\s*resume/i, ""));
  return reason
    ? { reason }
    : announce(connection, goal, { ...goal.options, limits: { ...goal.options.limits, ...flags.limits } });
}

async function recordSetup(
  { suite, runtime: { host } }: Connection,
  line: string,
): Promise<BackgroundSetup | { reason: string }> {
  if (isInGoalShell()) return { reason: FROM_GOAL_SHELL };
  const obstacle = launchObstacle(suite);
  if (obstacle) return cannot(obstacle);
  const model = host.model();
  if (!model) return { reason: NO_MODEL };
  const launch = await recordLaunch(suite, await repositoryRootOf(host.cwd));
  return "why" in launch ? cannot(launch.why) : { origin: host.cwd, line, model, launch };
}

/** Makes the branch, and says what the worker is to make. Throws if a repository cannot have a worktree. */
async function planWorktree(
  { suite, runtime: { host } }: Connection,
  goal: Goal,
  baseline: Baseline,
): Promise<{ worktree?: GoalWorktree; source?: WorktreeSource; cwd?: string; notice?: string }> {
  const { tree, commit, unknown } = baseline;
  const refusal = (why: string): Error => new Error(`${why}. With --no-worktree it works in this folder`);
  const inPlace = (why?: string): { notice: string } => ({
    notice: `The goal gets no worktree (${why}), and works in this folder.`,
  });
  if (gapsAtStart(baseline).length > 0) throw refusal(`it needs a worktree, but ${unknown}`);
  if (!tree) return inPlace(unknown);
  const repository = await repositoryAt(host.cwd);
  const checkout = repository.root;
  if (checkout === realpathSync(homedir())) return inPlace("the repository is your home folder");
  if (!commit) throw refusal("a worktree needs a first commit");
  const agentDir = realpathSync(getAgentDir());
  if (isWithin(checkout, agentDir)) throw refusal("its worktree would lie in Pi's agent folder, inside this checkout");

  const root = join(worktreesFolder(agentDir), goal.id, basename(checkout));
  const inside = relative(checkout, realpathSync(host.cwd));
  const instructions = (suite.session.ctx.getSystemPromptOptions().contextFiles ?? []).map(({ path }) => path);
  const named = [
    CONFIG_DIR_NAME,
    ".agents",
    ...[goal.taskFile ?? [], goal.namedFiles ?? []].flat().map(({ path }) => path),
  ];
  const copies = [
    ...named.flatMap((path) => [path, join(inside, path)]),
    ...instructions.filter((path) => isWithin(checkout, path)).map((path) => relative(checkout, path)),
  ];
  const isOuter = (path: string): boolean =>
    isWithin(dirname(path), dirname(checkout)) && !isWithin(dirname(path), root);
  const source = { tree, copies: [...new Set(copies)], outerInstructions: instructions.filter(isOuter) };
  const branch = await createBranch(repository, defaultBranchName(goal.objective), commit);
  await keepObjects(repository, host.store.folder(goal.id), [tree]);
  const notice = isWithin(worktreesFolder(agentDir), checkout)
    ? "This Pi is in another goal's worktree. The new goal starts from its files, and /goals apply merges into it, not into your checkout."
    : undefined;
  return { worktree: { root, checkout, branch, missing: [] }, source, cwd: join(root, inside), notice };
}

async function announce(
  { suite, runtime: { host } }: Connection,
  { id, worktree }: Goal,
  { limits }: GoalOptions,
): Promise<void> {
  const place = worktree ? `on the branch ${worktree.branch}` : "in this folder";
  const unlimited = limits.cost === 0 ? " It has no cost limit of its own: --max-cost sets one." : "";
  const text = `Goal ${host.store.folder(id).shortId} runs in the background, ${place}.${unlimited} /goals follows it.`;
  await showText(suite.session.ctx, afterLastInfo(suite.session.ctx, text));
}
