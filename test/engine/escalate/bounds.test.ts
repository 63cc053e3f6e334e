import { expect, test } from "vitest";
import { recoveryFrom } from "../../../src/engine/escalate/investigation/recovery.ts";

const PASSING = { kind: "passing" };
const after = (failure, situation) =>
  recoveryFrom(failure, { now: 0, endsAt: 900_000, failures: 1, hasRead: true, canSalvage: true, ...situation }).kind;

test("a stated wait that would leave no time for a request is not waited for", () => {
  expect([860_000, 890_000].map((until) => after({ kind: "limited", until }, {}))).toEqual(["retry", "give up"]);
});

test("an oracle that has read nothing gets two retries", () => {
  expect([2, 3].map((failures) => after(PASSING, { failures, hasRead: false }))).toEqual(["retry", "give up"]);
});
