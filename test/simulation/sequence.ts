import { setTimeout as sleep } from "node:timers/promises";
import { WIRES } from "../support/wires/index.ts";
import { RULES } from "./rules.ts";
import { MIXES, nextStep, STEPS } from "./steps.ts";
import { World } from "./world.ts";

const STEPS_PER_SEQUENCE = 18;
/** Work that is under way may still put a finding right, as when a file is about to be rewritten. */
const PATIENCE_TURNS = 150;

export interface Outcome {
  /** The first rule that broke, with the steps that led there. */
  broken?: { rule: string; story: string };
  counts: Map<string, number>;
}

const STEP_LIMIT_MS = 60_000;

/** Turns a step that never ends into a failure with a story. */
function inTime<T>(work: Promise<T>) {
  const { promise, reject } = Promise.withResolvers<T>();
  const stuck = new Error("This did not end.");
  const timer = setTimeout(() => reject(stuck), STEP_LIMIT_MS);
  return Promise.race([work, promise]).finally(() => clearTimeout(timer));
}

async function firstBroken(world: World, rules: string[]) {
  for (const rule of rules) {
    let finding = await RULES[rule](world);
    for (let turn = 0; finding && turn < (world.sabotage ? 10 : PATIENCE_TURNS); turn++) {
      await sleep(10);
      finding = await RULES[rule](world);
    }
    const notices = world.pi.notices.slice(-3).map((notice) => `notice: ${JSON.stringify(notice)}`);
    if (finding)
      return { rule, story: [...world.log, ...notices, `BROKEN: ${rule}: ${JSON.stringify(finding)}`].join("\n") };
  }
  return undefined;
}

/** Plays one seeded sequence. The options are for showing that a check can fail: see sabotage.ts. */
export async function playSequence(
  seed: number,
  { sabotage, steps, calm, rules = Object.keys(RULES) }: any = {},
): Promise<Outcome> {
  const world = new World(seed, sabotage);
  const { counts } = world;
  world.calm = calm;
  try {
    const { api } = WIRES[seed % WIRES.length];
    world.log.push(`seed ${seed}, ${api}`);
    await world.open(api);
    const length = steps?.length ?? STEPS_PER_SEQUENCE;
    for (let index = 0; index <= length; index++) {
      const step = index === length ? "mend" : (steps?.[index] ?? nextStep(world, MIXES[seed % MIXES.length]));
      world.log.push(String(step));
      world.count("steps");
      if (!world.inThread()) world.threadWords = [];
      world.typedInHandoff = undefined;
      await inTime((STEPS[step]?.[1] ?? step)(world));
      await world.settle();
      const broken = await inTime(firstBroken(world, rules));
      if (broken) return { broken, counts };
      // Waiting for a rule to hold can end just as a run starts.
      await world.settle();
    }
    await world.closeSecond();
    await inTime(world.pi.stop());
    world.stopped = true;
    return {
      broken: await firstBroken(
        world,
        rules.filter((rule) => /timer|error/.test(rule)),
      ),
      counts,
    };
  } catch (error: any) {
    return { broken: { rule: "the sequence ends", story: [...world.log, error.stack].join("\n") }, counts };
  } finally {
    world.count("fault: refused append", world.disk.refused.all);
    await inTime(world.workspace.close()).catch(() => {});
    world.disk.stop();
    world.timers.stop();
  }
}
