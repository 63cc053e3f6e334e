import { type BuildSystemPromptOptions, formatSkillsForPrompt, type Skill } from "@earendil-works/pi-coding-agent";
import type { Catalogue } from "../../engine/scout/catalogue.ts";
import { localCap } from "../../engine/scout/settings.ts";
import { foundSkills, skillsSection } from "../../engine/scout/skill-text.ts";
import type { Suite } from "../../host/suite.ts";
import type { Config } from "./config.ts";
import { tokensIn } from "./conversation.ts";
import { FIND_SKILLS, isLongList } from "./register.ts";

export type Plan =
  | { kind: "route"; skills: Skill[]; section: string; tokensAvoided: number }
  | { kind: "leave"; reason: string };

/** A prompt can arrive before the index is built, as it does under `pi -p`. */
const INDEX_WAIT_MS = 10_000;

/** Puts a constant section and a search tool in the place of Pi's list of skills. */
export class SkillRouter {
  readonly #suite: Suite;
  readonly #config: Config;
  readonly #builder;
  #indexed: { key: string; catalogue: Promise<Catalogue> } | undefined;
  #applied: Plan | undefined;

  constructor(suite: Suite, config: Config) {
    this.#suite = suite;
    this.#config = config;
    this.#builder = suite.session.lazy(() => import("../../engine/scout/catalogue.ts"));
  }

  plan(options = this.#suite.session.ctx.getSystemPromptOptions()): Plan {
    const { pi } = this.#suite;
    const { settings } = this.#config;
    const skills = invocable(options);
    const leave = (reason: string): Plan => ({ kind: "leave", reason });
    if (!settings.enabled || !settings.modules.skillRouter) return leave("the skill router is off");
    if (!isLongList(skills) || skills.length <= localCap(settings)) return leave("too few skills to route");
    // Pi lists no skills to a model that cannot read them.
    if (!pi.getActiveTools().some((name) => name === "read" || name === "bash")) return leave("no tool reads skills");
    if (!pi.getAllTools().some(({ name }) => name === FIND_SKILLS.name)) return leave("find_skills is excluded");
    const section = skillsSection(skills.length);
    const tokensAvoided = tokensIn(formatSkillsForPrompt(skills)) - tokensIn(section + JSON.stringify(FIND_SKILLS));
    return { kind: "route", skills, section, tokensAvoided };
  }

  /** Edits the prompt and the tools of a run. Pi rebuilds `options` for each run, and a rewind resets the tools. */
  apply(options: BuildSystemPromptOptions): Plan {
    const plan = this.plan(options);
    if (this.#applied?.kind === "route" && options.sections?.skills === this.#applied.section) {
      delete options.sections.skills;
    }
    this.#applied = plan;
    this.#setToolActive(plan.kind === "route");
    if (plan.kind === "leave") return plan;
    options.sections = { ...options.sections, skills: plan.section };
    // An extension that ran earlier may have turned the prompt, with Pi's list in it, into plain text.
    for (const reader of ["read", "bash", "indirect"] as const) {
      options.forceSystemPrompt &&= options.forceSystemPrompt.replace(
        formatSkillsForPrompt(plan.skills, reader).trim(),
        plan.section,
      );
    }
    return plan;
  }

  /** Older hosts skip `before_agent_start` when a custom message opens a run, and use their standing options. */
  applyToStandingOptions(): void {
    const { ctx } = this.#suite.session;
    const plan = (this.#applied ??= this.plan());
    this.#setToolActive(plan.kind === "route");
    if (plan.kind === "leave") return;
    const options = ctx.getSystemPromptOptions();
    options.sections = { ...options.sections, skills: plan.section };
  }

  /** Builds the index ahead of the first prompt. */
  async warmUp(): Promise<void> {
    this.applyToStandingOptions();
    if (this.#applied?.kind === "route") await this.#index(this.#applied.skills);
  }

  /** Waits for the index of these skills. It gives up, and the indexing goes on, after a while or on `signal`. */
  catalogue(skills: readonly Skill[], signal: AbortSignal | undefined): Promise<Catalogue | undefined> {
    const { promise: givenUp, resolve } = Promise.withResolvers<undefined>();
    const giveUp = (): void => resolve(undefined);
    const timer = setTimeout(giveUp, INDEX_WAIT_MS);
    signal?.addEventListener("abort", giveUp);
    return Promise.race([this.#index(skills), givenUp]).finally(() => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
    });
  }

  async find(query: string, signal: AbortSignal | undefined): Promise<string> {
    const { ctx } = this.#suite.session;
    const skills = this.#applied?.kind === "route" ? this.#applied.skills : invocable(ctx.getSystemPromptOptions());
    const catalogue = await this.catalogue(skills, signal);
    if (!catalogue) throw new Error("The skills are still being indexed. Try again.");
    return foundSkills(catalogue, query);
  }

  #index(skills: readonly Skill[]): Promise<Catalogue> {
    const key = JSON.stringify(skills.map(({ name, description, filePath }) => [name, description, filePath]));
    if (this.#indexed?.key !== key) {
      const { closed } = this.#suite.session;
      this.#indexed = { key, catalogue: this.#builder.get().then((module) => module.buildCatalogue(skills, closed)) };
    }
    return this.#indexed.catalogue;
  }

  #setToolActive(wanted: boolean): void {
    const { pi } = this.#suite;
    const active = pi.getActiveTools();
    if (active.includes(FIND_SKILLS.name) === wanted) return;
    pi.setActiveTools(wanted ? [...active, FIND_SKILLS.name] : active.filter((name) => name !== FIND_SKILLS.name));
  }
}

function invocable({ skills = [] }: BuildSystemPromptOptions): Skill[] {
  return skills.filter((skill) => !skill.disableModelInvocation);
}
