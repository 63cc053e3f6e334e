// What the simulated user can do, with the weight of each.
import { cpSync, renameSync, rmSync } from "node:fs";
import { HANDOFF_HOOKS, type World } from "./world.ts";

function type(world: World, line: string) {
  world.log.push(`  > ${line}`);
  world.fire(world.pi.submit(line, { streamingBehavior: world.pick({ steer: 1, followUp: 1 }) }));
}

function ask(world: World, command: string) {
  const word = world.word("SIDE");
  // One step can keep a thread and open the next.
  if (!world.inThread()) world.threadWords = [];
  world.threadWords.push(word);
  type(world, `${command} ${word}`);
}

function consult(world: World, command: string, prefix: string) {
  const word = world.word(prefix);
  world.permits.set(word, command.split(",").length);
  type(world, `${command} ${word}`);
}

function dismiss(world: World, word: string, from = world.sent.length) {
  // A file that another Pi has open, or that is out of reach, cannot be rewritten.
  const mayStay = world.second !== undefined || world.disk.away;
  world.dismissed.push({ word, from, mayStay });
}

function abort(world: World) {
  // As Escape does, which takes the queued messages back.
  world.pi.session.clearQueue();
  world.fire(world.pi.session.abort());
}

function startGoal(world: World) {
  const word = world.word("GOAL");
  const flags = world.pick({
    "": 4,
    "--audit ": 2,
    "--consult 1 ": 1,
    "--verify true ": 1,
    "--verify false ": 1,
    "--protect notes.txt ": 1,
    "--retry ": 2,
  });
  if (/audit|consult/.test(flags)) world.audits.add(word);
  const steps = world.random() < 0.3 ? "\n1. First part\n2. Second part" : "";
  if (steps) world.unfinished.add(word);
  type(world, `/goal --max-turns 12 ${flags}${word} on ${topic(world)}${steps}`);
}

/** What the user may do between the two sessions of a handoff. */
const INTERRUPTIONS = [
  (world: World) => type(world, `Mind ${(world.typedInHandoff = world.word("TOLD"))}`),
  (world: World) => type(world, `Mind ${(world.typedInHandoff = world.word("TOLD"))}`),
  (world: World) => type(world, "/goal pause"),
  (world: World) => consult(world, "/oracle", "ORACLE"),
  (world: World) => ask(world, "/qq"),
  abort,
];

/** Pi cannot start or save anything without its disk, and what is unsaved when it quits is lost by right. */
const withDisk = (act: (world: World) => unknown) => async (world: World) => {
  await world.mendDisk();
  await act(world);
};

const topic = (world: World) => `topic${Math.floor(world.random() * 60)}`;
const toggles = { "skill-router": 1, "model-router": 1, "short-circuit": 1, "local-gate": 1 };

export const STEPS: Record<string, [weight: number, act: (world: World) => unknown]> = {
  prompt: [
    10,
    (world) => type(world, world.random() < 0.15 ? "ok" : `Help with ${topic(world)} ${world.word("TOLD")}`),
  ],
  qq: [8, (world) => ask(world, world.pick({ "/qq": 2, "/qqro": 1 }))],
  nvm: [
    3,
    async (world) => {
      const open = world.inThread() && world.pi.session.isIdle;
      const [notices, from, words] = [world.pi.notices.length, world.sent.length, [...world.threadWords]];
      type(world, "/nvm");
      await world.settle();
      if (!open || world.pi.notices.slice(notices).some((notice) => notice.includes("/nvm tries again"))) return;
      world.threadWords = world.threadWords.filter((word) => !words.includes(word));
      for (const word of words) dismiss(world, word, from);
      world.count("dismissals");
    },
  ],
  thread: [2, (world) => type(world, world.pick({ "/merge": 2, "/sub": 1, "/ro": 1 }))],
  btw: [
    4,
    (world) => {
      const word = world.word("BTW");
      dismiss(world, word);
      type(world, `/btw ${world.pick({ "": 2, "--read ": 1 })}${word}`);
    },
  ],
  escalate: [5, (world) => consult(world, world.pick({ "/escalate": 2, "/escalate min": 1 }), "ESC")],
  oracle: [
    5,
    (world) => {
      const flags = world.pick({
        "": 4,
        " --continue": 3,
        " --diff": 1,
        " --model oracle,oracle-2": 1,
        " --max-cost 0.001": 1,
      });
      consult(world, `/oracle${flags}`, "ORACLE");
    },
  ],
  cancel: [1, (world) => type(world, "/oracle cancel")],
  goal: [9, startGoal],
  steer: [
    8,
    (world) => type(world, `/goal ${world.pick({ pause: 3, "resume --max-turns 30": 4, handoff: 3, clear: 1 })}`),
  ],
  look: [
    2,
    (world) =>
      type(
        world,
        world.pick({
          "/scout": 1,
          "/roles": 1,
          "/sidekicks": 2,
          "/goal": 1,
          "/goal log": 1,
          "/goals": 1,
          "/goals log last": 1,
          "/scout pin skill-3": 1,
          "/scout hide skill-4": 1,
        }),
      ),
  ],
  toggle: [
    1,
    (world) => {
      const module = world.pick(toggles);
      if (module.endsWith("router")) world.toggled = true;
      type(world, `/scout:${module} ${world.pick({ on: 1, off: 1 })}`);
    },
  ],
  release: [
    3,
    (world) => {
      for (const release of world.held.values()) release();
      world.held.clear();
    },
  ],
  abort: [3, abort],
  interrupt: [
    0,
    (world) => {
      const act = world.oneOf(INTERRUPTIONS);
      world.interruption = { hook: world.oneOf(HANDOFF_HOOKS), act: () => act(world) };
      world.log.push(`  the user will act at ${world.interruption.hook}`);
      type(world, "/goal handoff");
    },
  ],
  wait: [3, (world) => world.pass(world.oneOf([5000, 180_000, 1_020_000]))],
  sleep: [1, (world) => world.pi.clock.suspend(3_600_000)],
  diskFull: [3, (world) => (world.disk.fullFor = world.oneOf([1, 1, 3]))],
  diskAway: [2, (world) => world.disk.takeAway()],
  storeAway: [1, (world) => world.store.takeAway()],
  mend: [0, (world) => world.mendDisk()],
  second: [
    2,
    withDisk(async (world) => {
      // Pi itself appends to a session that it opens with no message in it.
      if (world.second || !world.pi.branch().some(({ type }) => type === "message")) return world.closeSecond();
      await world.openSecond();
      // A goal that is stored as active may have been interrupted here, and any Pi may take that up.
      const running = world.goalStatus() === "active" && !/^Goal (interrupted|paused)/.test(await world.goalState());
      if (running) await world.second!.submit("/goal resume");
      return undefined;
    }),
  ],
  // Pi 1.10.0 throws a TypeError when a second compaction begins during the first.
  compact: [3, (world) => world.pi.session.isCompacting || world.fire(world.pi.session.compact())],
  tree: [
    3,
    async (world) => {
      const { session } = world.pi;
      const answers = session.sessionManager.getEntries().filter(({ message }: any) => message?.stopReason === "stop");
      if (!session.isIdle || answers.length === 0) return;
      world.treeMoves++;
      // A thread that was only rewound is a branch that the user can return to.
      world.dismissed = world.dismissed.filter(({ word, mayStay }) => !(mayStay && word.startsWith("SIDE")));
      world.threadWords = [];
      await session.navigateTree(answers[Math.floor(world.random() * answers.length)].id);
    },
  ],
  // Pi's own UI refuses a reload while it is busy.
  reload: [2, withDisk((world) => world.pi.session.isIdle && world.pi.session.reload())],
  new: [
    1,
    withDisk((world) => {
      world.interruption = undefined;
      return world.pi.runtime.newSession();
    }),
  ],
  restart: [
    3,
    withDisk(async (world) => {
      const file = world.pi.session.sessionFile;
      await world.closeSecond();
      await world.pi.stop();
      await world.start(file);
    }),
  ],
  // As after kill -9, the next Pi finds the files as they were, with nothing written on the way out.
  kill: [
    2,
    withDisk(async (world) => {
      const { agentDir } = world.workspace;
      const file = world.pi.session.sessionFile;
      await world.closeSecond();
      // What a side call has cost by then reaches no file.
      if (world.oracleAtWork() || world.waiting().some((kind) => kind !== "goal") || world.inThread()) return;
      cpSync(agentDir, `${agentDir}.killed`, { recursive: true });
      await world.pi.stop();
      rmSync(agentDir, { recursive: true });
      renameSync(`${agentDir}.killed`, agentDir);
      world.count("kills");
      await world.start(file);
    }),
  ],
};

/** Each sequence favours one mix of steps. With even weights, few would reach a rare meeting of two features. */
export const MIXES: Record<string, number>[] = [
  {},
  { goal: 30, steer: 25, qq: 15, compact: 8, prompt: 20 },
  { goal: 25, steer: 15, diskFull: 25, diskAway: 12, storeAway: 12, kill: 8 },
  { qq: 25, oracle: 15, escalate: 15, btw: 10, diskFull: 20, diskAway: 10 },
  { goal: 20, qq: 20, steer: 15, second: 30, restart: 6 },
];

/** An open thread, a held reply, a goal and a failing disk each make the steps that bear on them likelier. */
export function nextStep(world: World, mix: Record<string, number>) {
  const weights = Object.fromEntries(Object.entries(STEPS).map(([name, [weight]]) => [name, weight]));
  if (world.inThread()) Object.assign(weights, { nvm: 30, thread: 8 });
  if (world.waiting().length > 0) Object.assign(weights, { release: 25, abort: 8 });
  if (/active|paused/.test(world.goalStatus())) Object.assign(weights, { interrupt: 16, wait: 6, second: 5 });
  if (world.diskInDoubt() || world.store.away) Object.assign(weights, { mend: 45 });
  for (const [step, weight] of Object.entries(mix)) weights[step] = Math.max(weights[step], weight);
  return world.pick(weights);
}
