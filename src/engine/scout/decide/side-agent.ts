import type { Api, Model } from "@earendil-works/pi-ai";
import { modelId } from "../../../base/models.ts";
import { afterCall, type Breaker, restLeft } from "./breaker.ts";
import type { DecisionDeps } from "./decide.ts";
import { modelOfRole, type Role, type RoleModel, roleOrDefault } from "../roles/roles.ts";
import { failure, readAnswer, sideCall } from "./side-model.ts";
import { streamSide } from "../../../host/provider/side-call.ts";
import { duration } from "../../../base/text/format.ts";
import { sideCallHost } from "../../../host/provider/side-call-host.ts";
import type { Suite } from "../../../host/suite.ts";
import type { Config } from "../config.ts";

/** The model of the side role, and how it has fared. */
export class SideAgent {
  readonly #suite: Suite;
  readonly #config: Config;
  #breaker: Breaker = { kind: "sound" };
  #lastFailure = "";

  constructor(suite: Suite, config: Config) {
    this.#suite = suite;
    this.#config = config;
  }

  /** The way to ask it, or nothing while scout is local only. `own` is the user's own model. */
  asker(own: Model<Api> | undefined, signal: AbortSignal, onWait: () => void): DecisionDeps["ask"] {
    const { role, resolved } = this.#resolve(own);
    if (resolved.kind === "own") return undefined;
    return async (question) => {
      if (resolved.kind === "unusable") {
        return failure(
          `side model: ${resolved.reason}`,
          `${role?.model}: ${resolved.reason}. Choose another in /roles.`,
        );
      }
      if (this.#rest) return failure("side model paused", `The side model is ${this.#rest}. ${this.#lastFailure}`);
      onWait();
      const response = await streamSide(sideCallHost(this.#suite), {
        ...sideCall(question, resolved.model, role, this.#suite.session.clock.now()),
        billTo: "scout",
        timeoutMs: this.#config.settings.timeoutMs,
        signal,
      }).result();
      const answer = readAnswer(response, question, this.#suite.session.clock.now());
      this.#breaker = afterCall(this.#breaker, answer, this.#suite.session.clock.now());
      if (answer.kind === "failed") this.#lastFailure = answer.detail;
      return answer;
    };
  }

  describe(own: Model<Api> | undefined): string {
    const { role, resolved } = this.#resolve(own);
    const name = role?.name ?? "default";
    if (resolved.kind === "own") return `none (give the role ${name} one in /roles)`;
    if (resolved.kind === "unusable") return `${role?.model} (role ${name}): ${resolved.reason}`;
    return `${modelId(resolved.model)} (role ${name})${this.#rest && `, ${this.#rest}`}`;
  }

  /** Another model owes nothing to the failures of the last. */
  forgetFailures(): void {
    this.#breaker = { kind: "sound" };
  }

  get #rest(): string {
    const left = restLeft(this.#breaker, this.#suite.session.clock.now());
    return left > 0 ? `skipped for ${duration(left + 999)}` : "";
  }

  /** The user's own model is spent on choosing a model, but never on skills alone. */
  #resolve(own: Model<Api> | undefined): { role: Role | undefined; resolved: RoleModel } {
    const { roles, settings } = this.#config;
    const role = roleOrDefault(roles, settings.sideAgentRole);
    const resolved = modelOfRole(role, this.#suite.session.ctx.modelRegistry);
    const borrows = resolved.kind === "own" && settings.modules.modelRouter && own;
    return { role, resolved: borrows ? { kind: "ready", model: own } : resolved };
  }
}
