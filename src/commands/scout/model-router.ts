import { isDeepStrictEqual } from "node:util";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ModelThinkingLevel } from "@earendil-works/pi-ai";
import { estimateTokens } from "@earendil-works/pi-coding-agent";
import { modelId, resolveModel, THINKING_LEVELS } from "../../engine/models.ts";
import { isObject, type JsonObject } from "../../engine/json.ts";
import { planRoute, type Selection } from "../../engine/scout/model-route.ts";
import type { Routing } from "../../engine/scout/report.ts";
import { type Role, roleOfModel, type Roles } from "../../engine/scout/roles.ts";
import type { Suite } from "../../host/suite.ts";
import { holdsImage, tokensIn } from "./conversation.ts";

/** Pi stores a routed model as it stores the user's choice. This entry tells the two apart after a restart. */
const ROUTE_ENTRY = "sidekicks:scout-route";

interface Routed {
  /** Absent when the router only went back to the user's model. */
  role: string | undefined;
  own: Selection;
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
  /** Pi reports a change of level too late to tell whose it is, so levels are compared from one turn to the next. */
  #lastLevel: ModelThinkingLevel;

  constructor(suite: Suite) {
    this.#suite = suite;
    this.#lastLevel = suite.pi.getThinkingLevel();
    this.#route = storedRoute(suite);
  }

  get own(): Selection | undefined {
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
    if (this.#route) this.#suite.pi.appendEntry(ROUTE_ENTRY, {});
    this.#route = undefined;
    return true;
  }

  /** A pick is spared for one turn. */
  forgetPick(): void {
    this.#modelPicked = false;
    this.#lastLevel = this.#suite.pi.getThinkingLevel();
  }

  /** Follows `role` where that is safe, and says which model answers. */
  async route(role: Role | undefined, load: Load): Promise<Routing | undefined> {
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
    const switched = to && (await this.#select(to));
    if (session.closed.aborted) return undefined;
    this.forgetPick();
    if (switched) this.#remember(declined ? undefined : role?.name, own, to);
    return {
      model: (switched ? to : current).model.id,
      declined: role && to && !switched ? "no credentials" : declined,
    };
  }

  get #current(): Selection | undefined {
    const { model } = this.#suite.session.ctx;
    return model && { model, level: this.#suite.pi.getThinkingLevel() };
  }

  /** Errs on the high side, by the system prompt, which Pi's own figure lacks until a response has arrived. */
  #tokens({ context, text }: Load): number {
    const used =
      this.#suite.session.ctx.getContextUsage()?.tokens ??
      context.reduce((sum, message) => sum + estimateTokens(message), 0);
    return used + tokensIn(text);
  }

  async #select({ model, level }: Selection): Promise<boolean> {
    const { pi, session } = this.#suite;
    if (!session.ctx.model || modelId(session.ctx.model) !== modelId(model)) {
      this.#switching = true;
      // Credentials can lapse after Pi has listed a model as available.
      const accepted = await pi.setModel(model).catch(() => false);
      this.#switching = false;
      if (!accepted || session.closed.aborted) return false;
    }
    pi.setThinkingLevel(level);
    return true;
  }

  #remember(role: string | undefined, own: Selection, to: Selection): void {
    const data = { role, model: modelId(to.model), ownModel: modelId(own.model), ownLevel: own.level };
    if (!isDeepStrictEqual(data, lastEntry(this.#suite))) this.#suite.pi.appendEntry(ROUTE_ENTRY, data);
    this.#route = { role, own };
  }
}

/** Pi raises no event when the user picks the routed model itself, and a reload forgets the events before it. */
function pickedSinceLastPrompt({ session }: Suite): boolean {
  const branch = session.ctx.sessionManager.getBranch();
  const lastPrompt = branch.findLastIndex((entry) => entry.type === "message" && entry.message.role === "user");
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
