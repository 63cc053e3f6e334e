import { isDeepStrictEqual } from "node:util";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ModelThinkingLevel } from "@earendil-works/pi-ai";
import { estimateTokens } from "@earendil-works/pi-coding-agent";
import { modelId, resolveModel, THINKING_LEVELS } from "../../../base/models.ts";
import { isObject, type JsonObject } from "../../../base/json.ts";
import { planRoute, type ModelAndLevel } from "./model-route.ts";
import type { Routing } from "../report.ts";
import { type Role, roleOfModel, type Roles } from "./roles.ts";
import type { Suite } from "../../../host/suite.ts";
import { holdsImage } from "../offer/conversation.ts";

/** Pi stores a routed model as it stores the user's choice. This entry tells the two apart after a restart. */
const ROUTE_ENTRY = "sidekicks:scout-route";
/** Pi's own rule of thumb. */
const CHARS_PER_TOKEN = 4;

export interface Routed {
  /** Absent when the router only went back to the user's model. */
  role: string | undefined;
  own: ModelAndLevel;
}

/** What a request will hold. */
export interface Load {
  context: readonly AgentMessage[];
  /** The system prompt and the new prompt. */
  text: string;
  hasImages: boolean;
}

/** Switches Pi's model for a role, and remembers the model that the user chose. */
export class ModelRouter {
  readonly #suite: Suite;
  #route: Routed | undefined;
  #switching = false;
  #modelPicked = false;
  #unsaved: JsonObject | undefined;
  /** Pi reports a change of level too late to tell whose it is, so levels are compared from one turn to the next. */
  #lastLevel: ModelThinkingLevel;

  constructor(suite: Suite) {
    this.#suite = suite;
    this.#lastLevel = suite.pi.getThinkingLevel();
    this.#route = storedRoute(suite);
    suite.session.entries.onRecovery(() => this.#unsaved && this.#save(this.#unsaved));
  }

  /** What a handoff carries, if the router has chosen the model. */
  get route(): Routed | undefined {
    return this.#route;
  }

  /** Goes on in a new session. The handoff has selected the model, which was no pick of the user's. */
  resume(route: Routed | undefined): void {
    const current = this.#current;
    this.forgetPick();
    if (current) this.#remember(route?.role, route?.own ?? current, current);
  }

  get own(): ModelAndLevel | undefined {
    return this.#route?.own ?? this.#current;
  }

  currentRole(roles: Roles): string | undefined {
    const current = this.#current;
    return this.#route?.role ?? (current && roleOfModel(roles, current.model)?.name);
  }

  /** Hears that Pi's model changed, and returns whether that was the user's doing. */
  modelSelected(): boolean {
    if (this.#switching) return false;
    this.#modelPicked = true;
    if (this.#route) this.#save({});
    this.#route = undefined;
    return true;
  }

  /** A pick is spared for one turn. */
  forgetPick(): void {
    this.#modelPicked = false;
    this.#lastLevel = this.#suite.pi.getThinkingLevel();
  }

  /** Follows `role` where that is safe, and says which model answers. */
  async follow(role: Role | undefined, load: Load): Promise<Routing | undefined> {
    const { session } = this.#suite;
    const current = this.#current;
    if (!current) return undefined;
    if (pickedSinceLastPrompt(this.#suite)) this.modelSelected();
    const levelPicked = current.level !== this.#lastLevel;
    if (levelPicked && this.#route)
      this.#remember(this.#route.role, { ...this.#route.own, level: current.level }, current);
    const own = this.#route?.own ?? current;
    const situation = {
      current,
      own,
      justPicked: this.#modelPicked || levelPicked,
      tokens: this.#tokens(load),
      hasImages: load.hasImages || load.context.some(holdsImage),
    };
    const { to, declined } = planRoute(role, situation, session.ctx.modelRegistry);
    const refusal = to && (await this.#switch(declined ? undefined : role?.name, own, current, to));
    this.forgetPick();
    return { model: (to && !refusal ? to : current).model.id, declined: (role && refusal) ?? declined };
  }

  /** Says why it could not. The route is recorded first: Pi cannot start a run on a selection that it fails to record. */
  async #switch(
    role: string | undefined,
    own: ModelAndLevel,
    from: ModelAndLevel,
    to: ModelAndLevel,
  ): Promise<string | undefined> {
    const before = this.#route;
    const recorded = this.#remember(role, own, to);
    if (recorded && (await this.#select(to))) return undefined;
    this.#remember(before?.role, own, from);
    return recorded ? "no credentials" : "session not saved";
  }

  get #current(): ModelAndLevel | undefined {
    const { model } = this.#suite.session.ctx;
    return model && { model, level: this.#suite.pi.getThinkingLevel() };
  }

  /** Errs on the high side, by the system prompt, which Pi's own figure lacks until a response has arrived. */
  #tokens({ context, text }: Load): number {
    const used =
      this.#suite.session.ctx.getContextUsage()?.tokens ??
      context.reduce((sum, message) => sum + estimateTokens(message), 0);
    return used + text.length / CHARS_PER_TOKEN;
  }

  async #select({ model, level }: ModelAndLevel): Promise<boolean> {
    const { pi, session } = this.#suite;
    const isSelected = (): boolean => session.ctx.model !== undefined && modelId(session.ctx.model) === modelId(model);
    if (!isSelected()) {
      this.#switching = true;
      const error = await session.scope.wait(
        pi.setModel(model).then(
          () => undefined,
          (thrown: unknown) => thrown,
        ),
      );
      this.#switching = false;
      // Credentials can lapse after Pi has listed a model as available.
      if (!isSelected()) return false;
      // Pi has switched, and only failed to record it.
      if (error)
        session.entries.attempt(() => {
          throw error;
        });
    }
    session.entries.attempt(() => pi.setThinkingLevel(level));
    return true;
  }

  #save(data: JsonObject): boolean {
    const { ok } = this.#suite.session.entries.append(ROUTE_ENTRY, data);
    this.#unsaved = ok ? undefined : data;
    return ok;
  }

  #remember(role: string | undefined, own: ModelAndLevel, to: ModelAndLevel): boolean {
    const data = { role, model: modelId(to.model), ownModel: modelId(own.model), ownLevel: own.level };
    this.#route = { role, own };
    this.#unsaved = undefined;
    return isDeepStrictEqual(data, lastEntry(this.#suite)) || this.#save(data);
  }
}

/** Pi raises no event when the user picks the routed model itself, and a reload forgets the events before it. */
function pickedSinceLastPrompt({ session }: Suite): boolean {
  const branch = session.ctx.sessionManager.getBranch();
  // A goal's run opens with a custom message, and a handoff records the route after it has selected the model.
  const lastPrompt = branch.findLastIndex(
    (entry) =>
      entry.type === "custom_message" ||
      (entry.type === "message" && entry.message.role === "user") ||
      (entry.type === "custom" && entry.customType === ROUTE_ENTRY && isObject(entry.data) && "model" in entry.data),
  );
  const changes = branch.flatMap(({ type }, index) => (type === "model_change" ? [index] : []));
  // The first change is the model that the session began with.
  return changes.slice(1).some((index) => index > lastPrompt);
}

function lastEntry({ session }: Suite): JsonObject {
  const entry = session.ctx.sessionManager
    .getBranch()
    .findLast((item) => item.type === "custom" && item.customType === ROUTE_ENTRY);
  return entry?.type === "custom" && isObject(entry.data) ? entry.data : {};
}

function storedRoute(suite: Suite): Routed | undefined {
  const { ctx } = suite.session;
  const { role, model, ownModel, ownLevel } = lastEntry(suite);
  if (!ctx.model || model !== modelId(ctx.model) || typeof ownModel !== "string") return undefined;
  const own = resolveModel(ownModel, ctx.modelRegistry);
  const level = THINKING_LEVELS.find((known) => known === ownLevel);
  if (own.kind !== "ready" || !level) return undefined;
  return { role: typeof role === "string" ? role : undefined, own: { model: own.model, level } };
}
