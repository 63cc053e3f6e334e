import type { InputEvent } from "@earendil-works/pi-coding-agent";
import type { Suite } from "../../host/suite.ts";
import type { CustomMessage } from "./side-turn.ts";

/** Keeps what other extensions meant for the main conversation from being deleted with a side turn. */
export class DeferredMessages {
  readonly #suite: Suite;
  readonly #prompts: InputEvent[] = [];
  /** By the marker of the question whose turn took them. */
  readonly #borrowed = new Map<string, CustomMessage[]>();

  constructor(suite: Suite) {
    this.#suite = suite;
  }

  postpone(prompt: InputEvent): void {
    this.#prompts.push(prompt);
  }

  sendPostponed(): void {
    for (const { text, images = [] } of this.#prompts.splice(0)) {
      this.#suite.pi.sendUserMessage([{ type: "text", text }, ...images], { deliverAs: "followUp" });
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
