import { expect, test } from "vitest";
import { findThread } from "../../../src/engine/qq/thread/markers.ts";
import { answer, chain, custom, note, question, toolResult, user } from "./entries.ts";

const main = [user("hello"), answer()];
const turn = [...question("why?"), answer()];
const fork = custom("qq", { fork: true });
const plainString = { type: "message", message: { role: "user", content: "qq: why?\n\n(A note.)" } };
const others = [{ type: "model_change" }, { type: "usage" }, { type: "label" }, custom("pi-goal:state", {}), note()];

test.each([
  ["one answered question", [turn], {}],
  ["a question stored as a plain string", [turn[0], plainString, answer()], {}],
  [
    "a prompt patch before the question",
    [turn[0], { type: "message", message: { role: "system" } }, turn.slice(1)],
    {},
  ],
  ["sub-threads", [turn, fork, turn, fork], { depth: 2 }],
  ["tool calls", [turn, question("a", "qqro"), answer("toolUse"), toolResult(), answer()], { policy: "qqro" }],
  ["a retried error", [question("a"), answer("error"), answer()], {}],
  ["other entries everywhere", [turn[0], others, turn[1], others, turn[2], others], {}],
  ["an unanswered question after a boundary", [turn, fork, question("a")], { depth: 1, answered: false }],
  ["a marker alone", [turn[0]], { answered: false }],
  ["an unfinished tool call", [question("a"), answer("toolUse")], { answered: false }],
  ["an aborted answer", [question("a"), answer("aborted")], { answered: false }],
])("a thread with %s is open", (_name, parts, { answered = true, ...thread }: any) => {
  expect(findThread(chain(main, ...parts))).toEqual({
    thread: { rootId: "2", policy: "qq", depth: 0, ...thread },
    answered,
  });
});

test.each([
  ["no marker", [user("qq: typed by hand"), answer()]],
  ["a close marker", [turn, fork, turn, custom("qq", { closed: true })]],
  ["an old read-only close marker", [turn, custom("qqro", { closed: true })]],
  ["a later message", [turn, fork, user("next"), answer()]],
  ["an ordinary message after a lone marker", [turn[0], user("why? I wonder"), answer()]],
  ["a goal's turn after the answer", [turn, note("continue"), answer()]],
  ["a goal's turn after an aborted answer", [question("a"), answer("aborted"), note("continue"), answer()]],
  ["a compaction", [turn, { type: "compaction" }]],
  ["malformed markers", [custom("qq", null), custom("qq", { question: 7 }), custom("qq"), turn.slice(1)]],
])("a branch with %s has no open thread", (_name, parts) => {
  expect(findThread(chain(main, ...parts))).toBeUndefined();
});

test("a thread after a merged one starts at its own marker", () => {
  expect(findThread(chain(turn, fork, custom("qq", { closed: true }), turn))?.thread).toMatchObject({
    rootId: "5",
    depth: 0,
  });
});
