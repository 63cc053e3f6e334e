// What a conversation of twelve topics sends to the models, with scout and with bare Pi. It counts bytes, not time.
import { byModel, type ModelRequest } from "../test/support/model-server.ts";
import { startSession } from "../test/support/pi-session.ts";
import { createWorkspace } from "../test/support/workspace.ts";
import { printTable } from "./support/figures.ts";

const TOPICS = 12;
const CACHED_PRICE = 0.1;
const SUBJECTS = (
  "postgres redis kafka docker terraform nginx react django rails graphql webpack android swift kotlin rust " +
  "pandas spark airflow grafana stripe oauth websocket markdown excel figma"
).split(" ");
const TASKS = (
  "profiling migration testing debugging packaging monitoring caching linting deployment backup " +
  "upgrade documentation review scaffolding hardening logging localisation benchmarking rollback cleanup"
).split(" ");

function topic(index: number): { subject: string; task: string } {
  const task = TASKS[(index + Math.floor(index / 100)) % TASKS.length];
  return { subject: SUBJECTS[index % SUBJECTS.length], task };
}

/** Descriptions of about 300 characters, as published skills have. */
function generateSkills(total: number): Record<string, string> {
  return Object.fromEntries(
    Array.from({ length: total }, (_, index) => {
      const { subject, task } = topic(index);
      const description =
        `Guides ${task} work in a ${subject} project, from the first survey of the code to a checked result. ` +
        `Use it when the user asks about ${subject} ${task}, reports a fault in that area, or wants the present ` +
        `set-up assessed. It has worked examples, common mistakes and a closing checklist.`;
      return [`${subject}-${task}`, description];
    }),
  );
}

/** The bytes of each request, with those that repeat the start of the one before at the cached price. */
function mainInput(requests: ModelRequest[]): number {
  return requests.reduce((sum, { transcript }, index) => {
    const earlier = requests[index - 1]?.transcript ?? [];
    const fresh = transcript.findIndex((part, position) => part !== earlier[position]);
    const price = (position: number) => (fresh < 0 || position < fresh ? CACHED_PRICE : 1);
    return transcript.reduce((bytes, part, position) => bytes + Buffer.byteLength(part) * price(position), sum);
  }, 0);
}

async function converse(total: number, settings?: object): Promise<{ main: number; side: number; calls: number }> {
  const workspace = await createWorkspace({
    skills: generateSkills(total),
    settings,
    script: byModel({
      // The side model always uses its whole allowance, on the first five candidates.
      small: ({ system }) => {
        const skills = (system.split("<skills>")[1].match(/^[\w-]+(?=: )/gm) ?? []).slice(0, 5);
        return JSON.stringify({ skills, role: null, reasoning: "They match." });
      },
    }),
  });
  try {
    const pi = await startSession(workspace, { bare: !settings });
    for (let turn = 0; turn < TOPICS; turn++) {
      const { subject, task } = topic((turn * 37) % total);
      await pi.send(`Help me with the ${task} of our ${subject} project.`);
    }
    if (pi.errors.length > 0) throw new Error(pi.errors.join("\n"));
    const side = workspace.server.to("small");
    const sideBytes = side.reduce((sum, { transcript }) => sum + Buffer.byteLength(transcript.join("")), 0);
    return { main: mainInput(workspace.server.to("main")), side: sideBytes, calls: side.length };
  } finally {
    await workspace.close();
  }
}

export async function run(): Promise<void> {
  const alone = { sidekicks: { escalate: false, qq: false, goal: false } };
  const sideModel = { ...alone, modelRoles: { roles: { utility: { model: "scripted/small" } } } };
  const cases: [skills: number, name: string, settings: object][] = [
    [10, "defaults", alone],
    [10, "defaults, whole suite", {}],
    [30, "defaults", alone],
    [30, "defaults, whole suite", {}],
    [500, "defaults", alone],
    [500, "side model", sideModel],
    [500, "side model, gate off", { ...sideModel, scout: { modules: { localGate: false } } }],
  ];
  const bare = new Map<number, number>();
  const rows = [];
  for (const [skills, name, settings] of cases) {
    if (!bare.has(skills)) bare.set(skills, (await converse(skills)).main);
    const { main, side, calls } = await converse(skills, settings);
    const ratio = (bytes: number) => `${(bytes / bare.get(skills)!).toFixed(2)}x`;
    rows.push([skills, name, calls, ratio(main), ratio(main + side)]);
  }
  printTable(["Skills", "Settings", "Side calls", "Main input against bare Pi", "With side calls at full price"], rows);
}
