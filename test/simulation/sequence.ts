import { setTimeout as sleep } from "node:timers/promises";
import { WIRES } from "../support/wires/index.ts";
import { RULES } from "./rules.ts";
import { nextStep, STEPS } from "./steps.ts";
import { World } from "./world.ts";

const STEPS_PER_SEQUENCE = 16;
/** Work that is under way may still put a finding right, as when a file is about to be rewritten. */
const PATIENCE_TURNS = 150;

export interface Outcome {
  /** The first rule that broke, with the steps that led there. */
  broken?: { rule: string; story: string };
  counts: Map<string, number>;
}

async function firstBroken(world: World, rules: string[]) {
  for (const rule of rules) {
    let finding = await RULES[rule](world);
    for (let turn = 0; finding && turn < PATIENCE_TURNS; turn++) {
      await sleep(10);
      finding = await RULES[rule](world);
    }
    if (finding) return { rule, story: [...world.log, `BROKEN: ${rule}: ${JSON.stringify(finding)}`].join("\n") };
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
    for (let index = 0; index < (steps?.length ?? STEPS_PER_SEQUENCE); index++) {
      const step = steps?.[index] ?? nextStep(world);
      world.log.push(step);
      world.count("steps");
      if (!world.inThread()) world.threadWords = [];
      await STEPS[step][1](world);
      await world.settle();
      const broken = await firstBroken(world, rules);
      if (broken) return { broken, counts };
      // Waiting for a rule to hold can end just as a run starts.
      await world.settle();
    }
    await world.pi.stop();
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
    await world.workspace.close();
    world.timers.stop();
  }
}
