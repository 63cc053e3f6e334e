import type { InputEvent } from "@earendil-works/pi-coding-agent";
import type { Suite } from "../../../host/suite.ts";
import type { WakeUp } from "../../../host/session/wake-ups.ts";
import type { CustomMessage } from "./side-turn.ts";

/** Keeps what other extensions meant for the main conversation out of a side turn, and from being deleted with it. */
export class DeferredMessages {
  readonly #suite: Suite;
  readonly #waiting: (InputEvent | WakeUp)[] = [];
  /** Messages that were left for the next turn, by the marker of the question whose turn took them. */
  readonly #borrowed = new Map<string, CustomMessage[]>();

  constructor(suite: Suite) {
    this.#suite = suite;
    // There is no run left for them, so they stay as messages.
    suite.session.scope.onEnd(() => {
      for (const each of this.#waiting) {
        const message =
          "text" in each ? { customType: "sidekicks:qq-deferred", content: contentOf(each), display: true } : each[0];
        suite.pi.sendMessage(message, { triggerTurn: false });
      }
    });
  }

  get waiting(): boolean {
    return this.#waiting.length > 0;
  }

  defer(message: InputEvent | WakeUp): void {
    this.#waiting.push(message);
  }

  /** Sends each message as its extension did. */
  send(): void {
    const { pi } = this.#suite;
    for (const each of this.#waiting.splice(0)) {
      if ("text" in each) pi.sendUserMessage(contentOf(each), { deliverAs: "followUp" });
      else pi.sendMessage(...each);
    }
  }

  borrow(markerId: string, messages: CustomMessage[]): void {
    if (messages.length > 0) this.#borrowed.set(markerId, messages);
  }

  /** Leaves the messages of dropped turns for the next turn again. */
  returnBorrowed(): void {
    const { pi, session } = this.#suite;
    for (const [markerId, messages] of this.#borrowed) {
      if (session.ctx.sessionManager.getBranch().some(({ id }) => id === markerId)) continue;
      this.#borrowed.delete(markerId);
      for (const message of messages) pi.sendMessage(message, { deliverAs: "nextTurn" });
    }
  }

  /** The thread has ended, and what it still holds is part of the conversation. */
  keepBorrowed(): void {
    this.#borrowed.clear();
  }
}

function contentOf({ text, images = [] }: InputEvent): CustomMessage["content"] {
  return [{ type: "text", text }, ...images];
}
