import { expect, test } from "vitest";
import { admit, nextPermit } from "../../../src/engine/escalate/question/permit.ts";

const command = (mode) => ({ kind: "command", grant: { mode, request: "my words" }, dispatch: "DISPATCH" });
const dispatched = { kind: "input", text: "DISPATCH" };
const typed = { kind: "input", text: "something else" };
const after = (...events) => events.reduce(nextPermit, { kind: "none" });

test.each([
  ["no command", []],
  ["an old dispatch message", [dispatched]],
  ["a dispatch that never arrived", [command("handoff")]],
  ["other input that arrived first", [command("handoff"), typed, dispatched]],
  ["new input", [command("handoff"), dispatched, typed]],
  ["the dispatch message sent again", [command("handoff"), dispatched, dispatched]],
  ["an earlier call", [command("handoff"), dispatched, { kind: "call" }]],
  ["a revocation", [command("handoff"), dispatched, { kind: "revoke" }]],
])("a call is denied after %s", (_name, events) => {
  expect(admit(after(...events), { question: "q" }).kind).toBe("denied");
});

test("a handoff passes on the model's question and any context, but no blank question", () => {
  const permit = after(command("handoff"), dispatched);
  const input = { question: "q", context: "c".repeat(9000) };
  expect(admit(permit, input)).toEqual({ kind: "admitted", ...input, request: "my words" });
  expect(admit(permit, { question: " " }).kind).toBe("denied");
});

test.each([
  [undefined, "admitted"],
  ["", "admitted"],
  ["a".repeat(500), "admitted"],
  [`${"한".repeat(166)}ab`, "admitted"],
  ["한".repeat(167), "denied"],
  [`${"a".repeat(500)}\n`, "denied"],
])("min counts bytes: case %#", (context, kind) => {
  expect(admit(after(command("min"), dispatched), { question: "q", context }).kind).toBe(kind);
});
