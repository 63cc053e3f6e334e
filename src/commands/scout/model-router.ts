import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ModelThinkingLevel } from "@earendil-works/pi-ai";
import { estimateTokens } from "@earendil-works/pi-coding-agent";
import { modelId, THINKING_LEVELS } from "../../engine/models.ts";
import { isObject } from "../../engine/scout/fields.ts";
import { planRoute, type Selection } from "../../engine/scout/model-route.ts";
import type { Routing } from "../../engine/scout/report.ts";
import { resolveModel, type Role, roleOfModel, type Roles } from "../../engine/scout/roles.ts";
import type { Suite } from "../suite.ts";
import { holdsImage, tokensIn } from "./conversation.ts";

/** Pi stores a routed model as it stores the user's choice. This entry tells the two apart after a restart. */
const ROUTE_ENTRY = "sidekicks:scout-route";

/** What a request will hold. */
export interface Load {
  context: readonly AgentMessage[];
  prompt: string;
  systemPrompt: string;
  hasImages: boolean;
}

/** Switches Pi's model for a role, and remembers the model that the user chose. */
export class ModelRouter {
  readonly #suite: Suite;
  #route: { role: string | undefined; own: Selection } | undefined;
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

  /** Follows `role` where that is safe, and says which model answers. */
  async route(role: Role | undefined, load: Load): Promise<Routing | undefined> {
    const { pi, session } = this.#suite;
    const current = this.#current;
    if (!current) return undefined;
    const levelPicked = current.level !== this.#lastLevel;
    if (levelPicked && this.#route) this.#route.own.level = current.level;
    const own = this.#route?.own ?? current;
    const situation = {
      current,
      own,
      justPicked: this.#modelPicked || levelPicked,
      tokens: this.#tokens(load),
      hasImages: load.hasImages || load.context.some(holdsImage),
    };
    this.#modelPicked = false;
    const { to, declined } = planRoute(role, situation, session.ctx.modelRegistry);
    const switched = to && (await this.#select(to));
    if (session.closed.aborted) return undefined;
    this.#lastLevel = pi.getThinkingLevel();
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

  #tokens({ context, prompt, systemPrompt }: Load): number {
    const estimate = context.reduce(
      (sum, message) => sum + (message.role === "system" ? 0 : estimateTokens(message)),
      tokensIn(systemPrompt),
    );
    return Math.max(this.#suite.session.ctx.getContextUsage()?.tokens ?? 0, estimate) + tokensIn(prompt);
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
    if (!this.#route || this.#route.role !== role) {
      const data = { role, model: modelId(to.model), ownModel: modelId(own.model), ownLevel: own.level };
      this.#suite.pi.appendEntry(ROUTE_ENTRY, data);
    }
    this.#route = { role, own };
  }
}

function storedRoute({ session: { ctx } }: Suite): { role: string | undefined; own: Selection } | undefined {
  const entry = ctx.sessionManager
    .getBranch()
    .findLast((item) => item.type === "custom" && item.customType === ROUTE_ENTRY);
  if (entry?.type !== "custom" || !isObject(entry.data)) return undefined;
  const { role, model, ownModel, ownLevel } = entry.data;
  if (!ctx.model || model !== modelId(ctx.model) || typeof ownModel !== "string") return undefined;
  const own = resolveModel(ownModel, ctx.modelRegistry);
  const level = THINKING_LEVELS.find((known) => known === ownLevel);
  if (own.kind !== "ready" || !level) return undefined;
  return { role: typeof role === "string" ? role : undefined, own: { model: own.model, level } };
}
