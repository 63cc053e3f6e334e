import { expect, test } from "vitest";
import { afterCall, restLeft } from "../../../src/engine/scout/decide/breaker.ts";
import { readAnswer, sideCall } from "../../../src/engine/scout/decide/side-model.ts";
import { planRoute } from "../../../src/engine/scout/roles/model-route.ts";

const question = { prompt: "Shrink the image", previous: "" };
const on = (id: string, contextWindow: number) => ({
  model: { provider: "scripted", id, input: ["text"], contextWindow },
  level: "off",
});

test.each([
  ["the routed model still has room for an answer", 80_000, undefined],
  ["only the user's own has", 90_000, "own"],
  ["neither has", 190_000, undefined],
])("a growing context goes back to the user's model only where that helps: %s", (_name, tokens, to) => {
  const situation = { current: on("routed", 100_000), own: on("own", 200_000), tokens };
  expect(planRoute(undefined, situation, {}).to?.model.id).toBe(to);
});

test("the side model is never asked for more output than it allows", () => {
  expect(sideCall(question, { maxTokens: 256 }, undefined, 0).options.maxTokens).toBe(256);
});

test("a side model whose key is refused is skipped for a minute, without a second try", () => {
  const refused = readAnswer({ stopReason: "error", errorMessage: "401 invalid x-api-key", content: [] }, question, 0);
  expect(restLeft(afterCall({ kind: "sound" }, refused, 0), 0)).toBe(60_000);
});

test("a cancelled call between two failures does not save the side model from its rest", () => {
  const calls = ["failed", "cancelled", "failed"];
  const breaker = calls.reduce((state, kind) => afterCall(state, { kind }, 0), { kind: "sound" });
  expect(restLeft(breaker, 0)).toBe(60_000);
});
