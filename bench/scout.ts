// What conversations send to the models, with scout and with bare Pi. It counts bytes, not time.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { byModel, type ModelRequest } from "../test/support/model-server.ts";
import { startSession } from "../test/support/pi-session.ts";
import { until } from "../test/support/until.ts";
import { createWorkspace } from "../test/support/workspace.ts";
import { printTable } from "./support/figures.ts";
import { EXAMPLES_FILE, readPrompts, readSkills, shuffled, type Skill } from "./support/routing-data.ts";

const [baseUrl, model] = process.env.EMBEDDINGS?.split(" ") ?? [];
const TOPICS = 12;
const ALONE = { sidekicks: { escalate: false, qq: false, goal: false } };
/** A replay takes this many random catalogues of each size, and reports each. */
const CATALOGUES = 3;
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

/** Each argument is a file of prompts or a folder of skills. A file's own folder, or a folder's session.jsonl, will do. */
export async function run(paths: string[]): Promise<void> {
  await twelveTopics();
  const given = paths.find((path) => path.endsWith(".jsonl"));
  const folder = paths.find((path) => path !== given) ?? (given && dirname(given));
  if (!folder) return console.log("\nTo replay a real session, give a file of prompts (see docs/dev/benchmarks.md).");
  const skills = existsSync(join(folder, "skills.jsonl"))
    ? readSkills(folder)
    : Object.entries(generateSkills(500)).map(([name, description]) => ({ name, description, body: "", source: "" }));
  await realSession(readPrompts(given ?? join(folder, "session.jsonl")), skills);
}

async function replay(prompts: string[], skills: Skill[], { bare = false, learned = false }) {
  const files = skills.map(({ name, description, body }) => [
    `skills/${name}/SKILL.md`,
    `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\n\n${body}\n`,
  ]);
  const workspace = await createWorkspace({
    agentFiles: {
      ...Object.fromEntries(files),
      "sidekicks/skill-examples.jsonl": learned ? readFileSync(EXAMPLES_FILE, "utf8") : "",
    },
    settings: { ...ALONE, scout: { embeddingModel: model ? `embed/${model}` : null } },
  });
  try {
    const provider = (pi) => pi.registerProvider("embed", { baseUrl, apiKey: "none" });
    const pi = await startSession(workspace, { bare, extensions: model ? [provider] : [] });
    if (model && !bare)
      await until(async () => (await pi.send("/scout"), pi.notices.at(-1)!.includes(`embed/${model}\n`)));
    let picked = 0;
    for (const prompt of prompts) {
      await pi.send(prompt);
      if (!/no skills|skipped/.test(pi.statuses.get("sidekicks:scout") ?? "no skills")) picked++;
    }
    if (pi.errors.length > 0) throw new Error(pi.errors.join("\n"));
    return { requests: workspace.server.to("main"), picked };
  } finally {
    await workspace.close();
  }
}

async function realSession(prompts: string[], all: Skill[]): Promise<void> {
  if (prompts.length === 0) throw new Error("The file holds no prompts.");
  const rows = [];
  for (const size of [30, 200]) {
    for (let seed = 0; seed < CATALOGUES; seed++) {
      const skills = shuffled(all, `${seed}`).slice(0, size);
      const { requests: bare } = await replay(prompts, skills, { bare: true });
      for (const learned of [false, true]) {
        const { requests: routed, picked } = await replay(prompts, skills, { learned });
        const section = ({ system }: ModelRequest) =>
          Buffer.byteLength(/<skills>[^]*<\/skills>/.exec(system)?.[0] ?? "");
        const last = routed.at(-1)!;
        const notes = last.messages.filter(({ text }) => text.startsWith("<skills>")).map(({ text }) => text);
        const tool = JSON.stringify(last.body.tools.find((declared) => declared.function.name === "find_skills") ?? "");
        const sent = section(last) + Buffer.byteLength(tool + notes.join(""));
        const offered = new Set(notes.join("\n").match(/\/\S+\/SKILL\.md/g));
        const described = notes.join("\n").match(/SKILL\.md\): /g)?.length ?? 0;
        const share = `${Math.round((100 * sent) / section(bare.at(-1)!))}%`;
        rows.push([
          size,
          learned ? "Yes" : "No",
          picked,
          offered.size,
          described,
          share,
          `${(mainInput(routed) / mainInput(bare)).toFixed(2)}x`,
        ]);
      }
    }
  }
  console.log(`\nA session of ${prompts.length} prompts:\n`);
  printTable(
    [
      "Skills",
      "Examples",
      "Prompts with a pick",
      "Offered",
      "With a description",
      "Skill text in the last request, against Pi's list",
      "Main input against bare Pi",
    ],
    rows,
  );
}

async function twelveTopics(): Promise<void> {
  const sideModel = { ...ALONE, modelRoles: { roles: { utility: { model: "scripted/small" } } } };
  const cases: [skills: number, name: string, settings: object][] = [
    [10, "defaults", ALONE],
    [10, "defaults, whole suite", {}],
    [30, "defaults", ALONE],
    [30, "defaults, whole suite", {}],
    [500, "defaults", ALONE],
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
