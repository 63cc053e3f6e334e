import { type BuildSystemPromptOptions, formatSkillsForPrompt, type Skill } from "@earendil-works/pi-coding-agent";
import { setSkillsSection } from "../../../host/tools/skills-section.ts";
import type { Suite } from "../../../host/suite.ts";
import { findNamed } from "../../../base/text/names.ts";
import { isObject } from "../../../base/json.ts";
import type { Catalogue, SkillCard } from "../search/catalogue.ts";
import type { Config } from "../config.ts";
import { localCap } from "../settings.ts";
import { skillsSection } from "./skill-text.ts";

/** What start-up knows of routing, before any of this code has loaded. */
export interface Registration {
  tool: { name: string; description: string; parameters: object };
  isLongList(skills: readonly Skill[]): boolean;
}

/** `skills` are those that may be offered now. Without `section`, Pi's list stands as it is. */
export type SkillRouting =
  | { kind: "route"; skills: Skill[]; section: string }
  | { kind: "leave"; reason: string; section?: string };

const TOO_FEW = "too few skills to route";
/** Holds the skills that were hidden when the conversation began, once the settings have come to differ. */
const UNLISTED_ENTRY = "sidekicks:scout-unlisted";
/** A prompt can arrive before the index is built, as it does under `pi -p`. */
const INDEX_WAIT_MS = 10_000;

/** Puts a constant section and a search tool in the place of Pi's list of skills. */
export class SkillRouter {
  readonly #suite: Suite;
  readonly #config: Config;
  readonly #registration: Registration;
  readonly #builder;
  #indexed: { key: string; catalogue: Promise<Catalogue> } | undefined;
  #applied: SkillRouting | undefined;
  /** Another extension may have changed the skills for a run. */
  #ofLastRun: Skill[] | undefined;
  #unlisted: readonly string[] | undefined;

  constructor(suite: Suite, config: Config, registration: Registration) {
    this.#suite = suite;
    this.#config = config;
    this.#registration = registration;
    this.#builder = suite.session.lazy(() => import("../search/catalogue.ts"));
    this.#unlisted = storedUnlisted(suite);
  }

  /** Every skill that Pi lets a model use, the hidden ones included. */
  all({ skills = [] }: BuildSystemPromptOptions = this.#suite.session.ctx.getSystemPromptOptions()): Skill[] {
    return skills.filter((skill) => !skill.disableModelInvocation);
  }

  /** The skills that may be offered and found now. */
  get offerable(): Skill[] {
    return without(this.#ofLastRun ?? this.all(), this.#config.settings.hidden);
  }

  get isRouting(): boolean {
    return this.#applied?.kind === "route";
  }

  get hasTooFew(): boolean {
    return this.#applied?.kind === "leave" && this.#applied.reason === TOO_FEW;
  }

  plan(options?: BuildSystemPromptOptions): SkillRouting {
    const { pi } = this.#suite;
    const { settings } = this.#config;
    if (!settings.enabled || !settings.modules.skillRouter) return { kind: "leave", reason: "the skill router is off" };
    // Pi lists no skills to a model that cannot read them.
    const reader = (["read", "bash"] as const).find((name) => pi.getActiveTools().includes(name));
    const all = this.all(options);
    const listed = without(all, this.#unlisted ?? settings.hidden);
    const leave = (reason: string): SkillRouting => {
      if (!reader || listed.length === all.length) return { kind: "leave", reason };
      return { kind: "leave", reason, section: formatSkillsForPrompt(listed, reader).trim() || "There are no skills." };
    };
    if (!this.#registration.isLongList(listed) || listed.length <= localCap(settings)) return leave(TOO_FEW);
    if (!reader) return leave("no tool reads skills");
    if (!pi.getAllTools().some(({ name }) => name === this.#registration.tool.name))
      return leave("find_skills is excluded");
    return { kind: "route", skills: without(all, settings.hidden), section: skillsSection(listed) };
  }

  /** Edits the prompt and the tools of a run. Pi rebuilds `options` for each run, and a rewind resets the tools. */
  apply(options: BuildSystemPromptOptions): SkillRouting {
    const plan = this.plan(options);
    setSkillsSection(options, plan.section, this.#applied?.section);
    this.#applied = plan;
    this.#ofLastRun = this.all(options);
    this.#setToolActive(plan.kind === "route");
    return plan;
  }

  /** Before Pi 1.2, a run that a custom message opens skips `before_agent_start`, and uses the standing options. */
  applyToStandingOptions(): void {
    const plan = (this.#applied ??= this.plan());
    this.#setToolActive(plan.kind === "route");
    if (plan.section) setSkillsSection(this.#suite.session.ctx.getSystemPromptOptions(), plan.section);
  }

  /** Call it before the hidden skills change. A conversation keeps its list, so that its prompt cache holds. */
  keepList(): void {
    const { ctx, entries } = this.#suite.session;
    // A first run has its system prompt before its message is stored.
    const begun = this.#ofLastRun || ctx.sessionManager.getBranch().some(({ type }) => type === "message");
    if (this.#unlisted || !begun) return;
    this.#unlisted = this.#config.settings.hidden;
    const store = (): boolean => entries.append(UNLISTED_ENTRY, { names: this.#unlisted }).ok;
    if (store()) return;
    const stopTrying: () => void = entries.onRecovery(() => {
      if (store()) stopTrying();
    });
  }

  /** Whether the system prompt names this skill. */
  lists(name: string): boolean {
    return findNamed(this.#unlisted ?? this.#config.settings.hidden, name) === undefined;
  }

  /** Waits for the index of these skills. It gives up, and the indexing goes on, after a while or on `signal`. */
  async catalogue(skills: readonly SkillCard[], signal?: AbortSignal): Promise<Catalogue | undefined> {
    const done = new AbortController();
    const patience = this.#suite.session.scope.sleep(
      INDEX_WAIT_MS,
      AbortSignal.any(signal ? [signal, done.signal] : [done.signal]),
    );
    return Promise.race([this.index(skills), patience.then(() => undefined)]).finally(() => done.abort());
  }

  index(skills: readonly SkillCard[]): Promise<Catalogue> {
    const key = JSON.stringify(skills.map(({ name, description, filePath }) => [name, description, filePath]));
    if (this.#indexed?.key !== key) {
      const { signal } = this.#suite.session.scope;
      this.#indexed = { key, catalogue: this.#builder.get().then((module) => module.buildCatalogue(skills, signal)) };
    }
    return this.#indexed.catalogue;
  }

  /** Call it when the examples have changed. */
  forgetIndex(): void {
    this.#indexed = undefined;
  }

  #setToolActive(wanted: boolean): void {
    const { pi } = this.#suite;
    const { name } = this.#registration.tool;
    const active = pi.getActiveTools();
    if (active.includes(name) === wanted) return;
    pi.setActiveTools(wanted ? [...active, name] : active.filter((other) => other !== name));
  }
}

function without(skills: readonly Skill[], names: readonly string[]): Skill[] {
  return skills.filter(({ name }) => findNamed(names, name) === undefined);
}

function storedUnlisted({ session }: Suite): string[] | undefined {
  const entry = session.ctx.sessionManager
    .getEntries()
    .find((item) => item.type === "custom" && item.customType === UNLISTED_ENTRY);
  const names = entry?.type === "custom" && isObject(entry.data) ? entry.data.names : undefined;
  return Array.isArray(names) ? names.filter((name) => typeof name === "string") : undefined;
}
