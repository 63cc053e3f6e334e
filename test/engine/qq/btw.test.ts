import { createAssistantMessageEventStream } from "@earendil-works/pi-ai";
import { expect, test } from "vitest";
import { BtwChat, handOver } from "../../../src/engine/qq/btw/chat.ts";

const thinking = { type: "thinking", thinking: "STALE", thinkingSignature: "signed" };
const says = (text) => [thinking, { type: "text", text }];
const calls = [thinking, { type: "toolCall", id: "1", name: "bash", arguments: {} }];

/** A chat whose model gives `replies` in turn, over a conversation that grows with each look at it. */
function chatWith(replies, { isCurrent = () => true, history = { exchanges: [] as any[] } } = {}) {
  const requests: any[][] = [];
  let looks = 0;
  const host: any = {
    model: { api: "anthropic-messages", provider: "scripted", id: "main" },
    context: () => ({ messages: [{ role: "user", content: `look ${++looks}` }], isCurrent }),
    stream: (messages) => {
      requests.push(messages);
      const stream = createAssistantMessageEventStream();
      stream.push({
        type: "done",
        message: { role: "assistant", content: replies.shift(), stopReason: "stop" },
      } as any);
      return stream;
    },
  };
  const chat = new BtwChat(history, () => host);
  return { requests, history, ask: (text, follows?) => chat.ask({ text, read: false, follows }) };
}

test("a follow-up carries the earlier answer, and none of its thinking", async () => {
  const { ask, requests } = chatWith([calls, says("FIRST"), says("SECOND")]);
  await ask("two", await ask("one"));
  expect(JSON.stringify(requests[2])).toMatch(/look 2.*btw: one.*FIRST.*btw: two/);
  expect(JSON.stringify(requests[2])).not.toContain("STALE");
});

test.each([
  ["keeps its thinking over the same conversation", true, /look 1.*STALE/],
  ["drops its thinking when a dismissal has changed the conversation", false, /^(?!.*STALE).*look [23]/],
])("a request that asks again %s", async (_name, current, expected) => {
  const { ask, requests } = chatWith([calls, says("FIRST")], { isCurrent: () => current });
  await ask("one");
  expect(JSON.stringify(requests[1])).toMatch(expected);
});

test("the history keeps the last 20 answers, and no question without one", async () => {
  const numbers = Array.from({ length: 22 }, (_, n) => `${n}`);
  const { ask, history } = chatWith([...numbers.map(says), []]);
  for (const text of [...numbers, "unanswered"]) await ask(text);
  expect(history.exchanges.map(({ answer }) => answer)).toEqual(numbers.slice(2));
});

test("handing over takes an answer with those that led to it, and no other", async () => {
  const { ask } = chatWith([says("UNRELATED"), says("FIRST"), says("SECOND")]);
  await ask("other");
  const note = handOver(await ask("two", await ask("one")));
  expect(note.content).toMatch(/one.*FIRST.*two.*SECOND/s);
  expect(JSON.stringify(note)).not.toContain("UNRELATED");
});
