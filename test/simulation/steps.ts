// What the simulated user can do, with the weight of each.
import type { World } from "./world.ts";

function type(world: World, line: string) {
  world.log.push(`  > ${line}`);
  world.fire(world.pi.submit(line, { streamingBehavior: world.pick({ steer: 1, followUp: 1 }) }));
}

function ask(world: World, command: string) {
  const word = world.word("SIDE");
  world.threadWords.push(word);
  type(world, `${command} ${word}`);
}

function consult(world: World, command: string, prefix: string) {
  const word = world.word(prefix);
  world.permits.add(word);
  type(world, `${command} ${word}`);
}

function dismiss(world: World, word: string) {
  world.dismissed.push({ word, from: world.sent.length });
}

const topic = (world: World) => `topic${Math.floor(world.random() * 60)}`;
const toggles = { "skill-router": 1, "model-router": 1, "short-circuit": 1, "local-gate": 1 };

export const STEPS: Record<string, [weight: number, act: (world: World) => unknown]> = {
  prompt: [10, (world) => type(world, world.random() < 0.15 ? "ok" : `Help with ${topic(world)}`)],
  qq: [8, (world) => ask(world, world.pick({ "/qq": 2, "/qqro": 1 }))],
  nvm: [
    3,
    (world) => {
      const open = world.inThread() && world.pi.session.isIdle;
      type(world, "/nvm");
      if (!open) return;
      for (const word of world.threadWords.splice(0)) dismiss(world, word);
      world.count("dismissals");
    },
  ],
  thread: [2, (world) => type(world, world.pick({ "/merge": 2, "/sub": 1, "/ro": 1 }))],
  btw: [
    4,
    (world) => {
      const word = world.word("BTW");
      dismiss(world, word);
      type(world, `/btw ${word}`);
    },
  ],
  escalate: [5, (world) => consult(world, world.pick({ "/escalate": 2, "/escalate min": 1 }), "ESC")],
  oracle: [4, (world) => consult(world, "/oracle", "ORACLE")],
  cancel: [1, (world) => type(world, "/oracle cancel")],
  goal: [
    8,
    (world) => {
      const word = world.word("GOAL");
      const flags = world.pick({ "": 4, "--audit ": 2, "--verify true ": 1, "--verify false ": 1, "--retry ": 1 });
      if (flags === "--audit ") world.audits.add(word);
      type(world, `/goal --max-turns 12 ${flags}${word} on ${topic(world)}`);
    },
  ],
  steer: [
    8,
    (world) => type(world, `/goal ${world.pick({ pause: 3, "resume --max-turns 30": 4, handoff: 3, clear: 1 })}`),
  ],
  look: [2, (world) => type(world, world.pick({ "/scout": 1, "/roles": 1, "/sidekicks": 2, "/goal": 1 }))],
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
  abort: [
    3,
    (world) => {
      // As Escape does, which takes the queued messages back.
      world.pi.session.clearQueue();
      world.fire(world.pi.session.abort());
    },
  ],
  compact: [3, (world) => world.fire(world.pi.session.compact())],
  tree: [
    3,
    async (world) => {
      const { session } = world.pi;
      const answers = session.sessionManager.getEntries().filter(({ message }: any) => message?.stopReason === "stop");
      if (!session.isIdle || answers.length === 0) return;
      world.treeMoves++;
      world.threadWords = [];
      await session.navigateTree(answers[Math.floor(world.random() * answers.length)].id);
    },
  ],
  // Pi's own UI refuses a reload while it is busy.
  reload: [2, (world) => world.pi.session.isIdle && world.pi.session.reload()],
  new: [1, (world) => world.pi.runtime.newSession()],
  restart: [
    3,
    async (world) => {
      const file = world.pi.session.sessionFile;
      await world.pi.stop();
      await world.start(file);
    },
  ],
};

/** An open thread and a held reply make the steps that end them likelier. */
export function nextStep(world: World) {
  const weights = Object.fromEntries(Object.entries(STEPS).map(([name, [weight]]) => [name, weight]));
  if (world.inThread()) Object.assign(weights, { nvm: 30, thread: 8 });
  if (world.waiting().length > 0) Object.assign(weights, { release: 25, abort: 8 });
  return world.pick(weights);
}
