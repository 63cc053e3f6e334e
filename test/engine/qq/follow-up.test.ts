import { createAssistantMessageEventStream } from "@earendil-works/pi-ai";
import { expect, test } from "vitest";
import { answer } from "../../../src/engine/qq/btw/answer.ts";

test("a follow-up carries the finished answers before it, and not one that broke off", async () => {
  let request = "";
  const host: any = {
    model: {},
    context: () => ({ messages: [], isCurrent: () => true }),
    stream: (messages) => {
      request = JSON.stringify(messages);
      const stream = createAssistantMessageEventStream();
      stream.push({ type: "done", message: { content: [], stopReason: "stop" } } as any);
      return stream;
    },
  };
  const whole = { question: "one", answer: "WHOLE", status: "answered" };
  const broken = { question: "two", answer: "HALF", status: "failed", follows: whole };
  await answer(host, { question: "three", follows: broken }, () => {});
  expect(request).toContain("WHOLE");
  expect(request).not.toContain("HALF");
});
