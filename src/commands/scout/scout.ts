import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { describeReport, MODULE_LABELS } from "../../engine/scout/report.ts";
import type { Scout } from "../../engine/scout/scout.ts";
import { correctionOf, type Corrections, type ModuleName } from "../../engine/scout/settings.ts";
import { createStore } from "../../base/store.ts";
import { fail, refuse, showText } from "../../host/screen/output.ts";
import { openPanel } from "../../host/screen/show.ts";
import type { Session, Suite } from "../../host/suite.ts";
import { findNamed, foldName } from "../../base/text/names.ts";
import { clip, oneLine } from "../../base/text/plain.ts";
import { isOneTypoFrom } from "../../base/text/typo.ts";
import { flagCompletions } from "../../base/text/flags.ts";
import { completeFrom } from "../complete.ts";
import { LEARN_FLAGS } from "./learn-flags.ts";
import { runLearn } from "./learn.ts";

type List = keyof Corrections | undefined;

const CORRECTIONS = new Map<string, List>([
  ["pin", "pinned"],
  ["hide", "hidden"],
  ["reset", undefined],
]);
const SUBCOMMANDS = ["pin ", "hide ", "reset ", "learn", "status", "help"].map((value) => ({
  value,
  label: value.trim(),
}));

export async function runScout(suite: Suite, scout: Scout, args: string): Promise<void> {
  const { session } = suite;
  const { verb, rest } = parse(args);
  if (CORRECTIONS.has(verb)) return runCorrection(session, scout, verb, rest, `/scout ${args}`);
  if (verb === "learn") return runLearn(suite, scout, rest);
  if (!rest && ["", "status"].includes(verb)) return showScout(session, scout);
  const usage =
    "Use /scout alone, /scout learn, /scout pin, hide or reset with a skill, or a switch such as /scout:skill-router off.";
  refuse(session.ctx, `${usage} /scout help lists them.`, `/scout ${args}`);
}

export function completeScout(scout: Scout, typed: string): AutocompleteItem[] | null {
  const { verb, rest } = parse(typed);
  if (verb === "learn" && rest) {
    const flags = flagCompletions(rest, LEARN_FLAGS).map((flag) => ({ ...flag, value: `learn ${flag.value}` }));
    return completeFrom(flags, typed);
  }
  if (!CORRECTIONS.has(verb) || !/\S\s/.test(typed)) return completeFrom(SUBCOMMANDS, typed);
  const names = namesFor(scout, verb);
  if (findNamed(names, rest) !== undefined) return null;
  const at = (name: string): number => foldName(name).indexOf(foldName(rest));
  const matches = names.filter((name) => at(name) >= 0).sort((a, b) => at(a) - at(b));
  return matches.length > 0
    ? matches.map((name) => ({ value: `${verb} ${oneLine(name)}`, label: oneLine(name) }))
    : null;
}

export async function showScout(session: Session, scout: Scout): Promise<void> {
  const { ctx, scope } = session;
  if (ctx.mode !== "tui") return showText(ctx, describeReport(scout.report()));
  const report = createStore(scout.report());
  const unwatch = scout.watch(() => report.set(scout.report()));
  await openPanel(session, "ScoutPanel", (close) => ({
    report,
    onToggle: (name, on) => scope.task(() => scout.setModule(name, on)),
    onCorrect: (name, list) => scope.task(() => correct(session, scout, name, list)),
    onClose: close,
  })).finally(unwatch);
}

function parse(args: string): { verb: string; rest: string } {
  const [, verb = "", rest = ""] = /^(\S*)\s*([^]*)$/.exec(args.trim()) ?? [];
  return { verb: verb.toLowerCase(), rest };
}

/** A skill that has been removed since it was pinned or hidden can still be reset. */
function namesFor({ config: { settings }, skills }: Scout, verb: string): string[] {
  return verb === "reset"
    ? [...new Set([...settings.pinned, ...settings.hidden])]
    : skills.all().map(({ name }) => name);
}

async function runCorrection(
  session: Session,
  scout: Scout,
  verb: string,
  typedName: string,
  line: string,
): Promise<void> {
  const { ctx } = session;
  if (!typedName) return refuse(ctx, `Name a skill, as in /scout ${verb} <skill>.`, line);
  const wanted = typedName.replace(/^(["'])(.*)\1$/, "$2").replace(/^\/?skill:/, "");
  const names = namesFor(scout, verb);
  const name = findNamed(names, wanted);
  if (name === undefined) {
    const meant = names.find((other) => isOneTypoFrom(foldName(wanted), foldName(other)));
    const problem = verb === "reset" ? "is neither pinned nor hidden" : "is not a skill that the model may use";
    return refuse(ctx, `"${clip(wanted, 80)}" ${problem}.${meant ? ` Did you mean ${meant}?` : ""}`, line);
  }
  const list = CORRECTIONS.get(verb);
  if (await correct(session, scout, name, list)) await showText(ctx, describeCorrection(scout, name, list));
}

/** Returns whether it took effect. If not, the user has been told why. */
async function correct({ ctx }: Session, scout: Scout, name: string, list: List): Promise<boolean> {
  const saved = await scout.correct(name, list);
  const inForce = correctionOf(name, scout.config.settings);
  if (saved.kind === "failed") fail(ctx, `That was not saved. ${saved.problem}`);
  else if (inForce !== list)
    fail(ctx, `Saved, but this project's .pi/settings.json keeps ${name} ${inForce}.`, "warning");
  return saved.kind === "saved" && inForce === list;
}

function describeCorrection({ skills, state }: Scout, name: string, list: List): string {
  const plan = skills.plan();
  const done = { pinned: `Pinned ${name}`, hidden: `Hid ${name}`, none: `Reset ${name}` }[list ?? "none"];
  const lag = list === "hidden" ? skills.lists(name) && "stays in" : !skills.lists(name) && "is missing from";
  const later = lag
    ? ` It ${lag} the system prompt's list until the next session, so that the prompt cache holds.`
    : "";
  if (plan.kind === "leave") return `${done}. Scout is ${state}.${later}`;
  const effect = { pinned: "is always offered", hidden: "is never offered or found", none: "is offered when it fits" };
  return `${done}. From the next prompt it ${effect[list ?? "none"]}.${later}`;
}

export async function toggle(
  { ctx }: Session,
  scout: Scout,
  module: ModuleName,
  command: string,
  args: string,
): Promise<void> {
  const wanted = args.trim().toLowerCase();
  const label = MODULE_LABELS[module];
  if (wanted !== "on" && wanted !== "off") {
    const usage = `The ${label} is ${scout.config.settings.modules[module] ? "on" : "off"}. Use ${command} on or off.`;
    return wanted ? refuse(ctx, usage, `${command} ${args}`) : showText(ctx, usage);
  }
  scout.setModule(module, wanted === "on");
  await showText(ctx, `The ${label} is ${wanted} for this session. Scout is ${scout.state}.`);
}
