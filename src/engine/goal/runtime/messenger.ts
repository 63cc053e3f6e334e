import type { RunTraits } from "../../../host/coordinator.ts";
import type { Goal } from "../goal.ts";
import type { Effect, Event, Message } from "../machine/state.ts";
import { note, opening, revocation, type Surroundings } from "../prompts/prompts.ts";
import type { ModelSetting, Totals } from "../schema.ts";
import type { GoalHost } from "./ports.ts";

/** Performs the effects that reach the model: it starts and halts runs, adds notes, and changes the model. */
export class Messenger {
  readonly surroundings: Surroundings;
  readonly #host: GoalHost;
  readonly #dispatch: (event: Event) => void;
  #traits: RunTraits | undefined;
  #selecting: Promise<boolean> | undefined;

  constructor(host: GoalHost, totals: () => Totals, dispatch: (event: Event) => void) {
    this.surroundings = { ...host, totals };
    this.#host = host;
    this.#dispatch = dispatch;
  }

  /** Whether the current run is one that the goal opened. */
  get ownsRun(): boolean {
    return this.#traits !== undefined && this.#host.coordinator.current === this.#traits;
  }

  /** Whether a change of model that Pi reports now is the goal's own. */
  get selectsModel(): boolean {
    return this.#selecting !== undefined;
  }

  /** A closing session waits for this, or it would be stored with the user's model and the fallback's thinking level. */
  get modelSelected(): Promise<unknown> {
    return Promise.allSettled([this.#selecting]);
  }

  perform(effect: Exclude<Effect, { type: "schedule" | "begin" | "cancel" }>, goal: Goal | undefined): void {
    const host = this.#host;
    switch (effect.type) {
      case "halt":
        return host.abortRun();
      case "select-model":
        return void host.coordinator.occupy(() => this.#selectModel(effect.to, effect.why));
      case "revoke":
        return host.coordinator.deliver(revocation(effect.why));
      case "tell":
        return goal && host.coordinator.deliver(note(goal, effect, this.surroundings));
      case "steer":
        return goal && host.steer(note(goal, effect, this.surroundings));
      case "open":
        return goal && host.scope.task(() => this.#open(goal, effect));
    }
  }

  sayModelChange({ to, why }: { to: string; why: string }): void {
    this.#host.warn(`The goal goes on with ${to}, because ${why}.`);
  }

  async #open(goal: Goal, message: Message): Promise<void> {
    const { scope, coordinator } = this.#host;
    this.#traits = { label: "the goal", holdsGoal: false, routesSkills: true, objective: goal.objective };
    const { outcome, error } = await scope.wait(
      coordinator.run(this.#traits, opening(goal, message, this.surroundings)),
    );
    if (outcome === "not-started")
      this.#dispatch({ type: "pause", cause: "error", reason: `the run did not start. ${error}` });
  }

  async #selectModel(to: ModelSetting, why: string | undefined): Promise<void> {
    this.#selecting = this.#host.selectModel(to);
    const selected = await this.#selecting.finally(() => (this.#selecting = undefined));
    if (selected && why) this.sayModelChange({ to: to.model, why });
    if (!selected && !why) this.#host.warn(`${to.model} could not be selected again. Choose it with /model.`);
    this.#dispatch(
      selected
        ? { type: "model-selected" }
        : { type: "pause", cause: "error", reason: `${to.model} could not be selected` },
    );
  }
}
