import { onAnyInput } from "../../../host/screen/editor.ts";
import { readSettings } from "../../../host/settings.ts";
import { onEditorInput } from "../../../host/screen/stop.ts";
import type { Suite } from "../../../host/suite.ts";
import { choiceFor, isFromUser, Typing } from "./choice-keys.ts";
import { QQ_SETTINGS } from "../settings.ts";
import type { Choice } from "./thread.ts";

interface ChoiceListener {
  /** Whether work waits for the thread to close. */
  holdsWork(): boolean;
  onCountdown(): void;
  onChoice(choice: Choice): void;
}

const COUNTDOWN_MS = 2 * 60_000;

/** Finds out what becomes of a first answer: from a key or, if the user has left and work is waiting, from a countdown. */
export class AnswerChoice {
  readonly #suite: Suite;
  readonly #typing: Typing;
  /** Whether the user has touched the terminal since the question. */
  #attended = false;
  #secondsLeft: number | undefined;

  constructor(suite: Suite) {
    this.#suite = suite;
    this.#typing = new Typing(suite.session.clock);
  }

  get secondsLeft(): number | undefined {
    return this.#secondsLeft;
  }

  /** Listens from a question on, until the returned function is called. */
  watchUser(): () => void {
    this.#attended = false;
    return onAnyInput(this.#suite.session, (data) => (this.#attended ||= isFromUser(data)));
  }

  /** Listens while the answer streams. */
  watchTyping(): () => void {
    return onEditorInput(this.#suite.session, (data) => {
      this.#typing.hear(data);
      return false;
    });
  }

  /** Listens once the answer is whole. */
  offer(listener: ChoiceListener): () => void {
    const { pi, session } = this.#suite;
    const { countdown } = readSettings(pi, "qq", QQ_SETTINGS).settings;
    let deadline: number | undefined;
    const tick = (): void => {
      const now = session.clock.now();
      deadline = countdown && !this.#attended && listener.holdsWork() ? (deadline ?? now + COUNTDOWN_MS) : undefined;
      const secondsLeft = deadline && Math.round((deadline - now) / 1000);
      if (secondsLeft === this.#secondsLeft) return;
      this.#secondsLeft = secondsLeft;
      if (secondsLeft !== undefined && secondsLeft <= 0) listener.onChoice("dismiss");
      else listener.onCountdown();
    };
    const hear = (data: string): boolean => {
      const decision = this.#typing.continues(data) ? undefined : choiceFor(data);
      if (decision?.choice === "dismiss" && deadline !== undefined) {
        // This key only stops the countdown. The letters that follow it are typing, and choose nothing.
        this.#attended = true;
        this.#typing.hear(data);
        tick();
      } else if (decision) listener.onChoice(decision.choice);
      return decision ? !decision.types : false;
    };
    const endings = [onEditorInput(session, hear), session.scope.every(1000, tick)];
    tick();
    return () => {
      this.#secondsLeft = undefined;
      endings.forEach((end) => end());
    };
  }
}
