import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { deleteEntries } from "../../../src/host/session-edit/edit-branch.ts";
import { planDeletion } from "../../../src/engine/qq/deletion/plan.ts";
import { spendOf } from "../../../src/base/usage.ts";
import { answer, chain, custom, note, question, tokens, toolResult, user } from "./entries.ts";

const spent = fc.nat(50);
const bystander = fc.oneof(
  fc.string({ unit: "grapheme" }).map((text) => custom("other", { text })),
  fc.constant(note()),
  fc.constant({ type: "session_info", name: "name" }),
  fc.constant({ type: "model_change", provider: "scripted", modelId: "small" }),
  fc.constant({ type: "thinking_level_change", thinkingLevel: "low" }),
  spent.map((count) => ({ type: "usage", kind: "cache_warm", usage: tokens(count) })),
);
const mainEntry = fc.oneof(
  bystander,
  fc.constant(user("hello")),
  fc.constant(custom("qq", { question: "an older thread" })),
  spent.map((count) => answer("stop", count)),
);
const sideTurn = fc
  .tuple(spent, spent, fc.constantFrom("main", "small"), fc.boolean())
  .map(([first, second, model, usesTools]) => [
    ...question("SECRET"),
    ...(usesTools ? [answer("toolUse", second, model), toolResult(second)] : []),
    answer("stop", first, model),
  ]);
const step = fc.oneof(
  sideTurn.map((entries) => ({ kind: "own", entries })),
  fc.constant({ kind: "own", entries: [custom("qq", { fork: true })] }),
  spent.map((count) => ({ kind: "failed", entries: [...question("SECRET"), answer("error", count)] })),
  bystander.map((entry) => ({ kind: "carried", entries: [entry] })),
  mainEntry.map((entry) => ({ kind: "elsewhere", entries: [entry] })),
);

test("in any session tree, deletion removes the thread's entries and changes no other", async () => {
  const folder = mkdtempSync(join(tmpdir(), "sidekicks-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "session.jsonl");
  const header = { type: "session", version: 3, id: "session", cwd: folder };

  const property = fc.property(
    fc.array(mainEntry),
    sideTurn,
    fc.array(step),
    fc.array(fc.nat(), { minLength: 8 }),
    (before, first, steps, dice) => {
      const all: any[] = [];
      const outside: (string | null)[] = [null];
      const own = new Set<string>();
      const carried: string[] = [];
      const add = (entry, parentId) => `e${all.push({ ...entry, id: `e${all.length + 1}`, parentId })}`;
      const anywhere = () => outside[dice[all.length % dice.length] % outside.length];
      for (const entry of before) outside.push(add(entry, anywhere()));
      const homeId = anywhere();
      let leafId = homeId;
      for (const { kind, entries } of [{ kind: "own", entries: first }, ...steps]) {
        if (kind === "elsewhere") outside.push(add(entries[0], anywhere()));
        else if (kind === "carried") carried.push((leafId = add(entries[0], leafId)));
        else {
          let tip = leafId;
          for (const entry of entries) own.add((tip = add(entry, tip)));
          if (kind === "own") leafId = tip;
        }
      }
      const lines = [header, ...all].map((entry) => `${JSON.stringify(entry)}\n`);
      writeFileSync(file, lines.join(""));
      const manager = SessionManager.open(file);
      const home = homeId ? manager.getBranch(homeId).map(({ id }) => id) : [];
      manager.branch(leafId!);

      const plan = planDeletion(manager.getEntries(), manager.getEntry([...own][0])!, leafId);
      expect(deleteEntries({ ctx: { sessionManager: manager }, locks: { otherPi: () => undefined } }, plan)).toEqual({
        kind: "deleted",
      });

      const text = readFileSync(file, "utf8");
      const reopened = SessionManager.open(file);
      const after = reopened.getEntries();
      const survivors = all.filter(({ id }) => !own.has(id));
      const movable = (entry) => (carried.includes(entry.id) ? { ...entry, parentId: "moved" } : entry);
      expect(text).not.toContain("SECRET");
      expect(text.startsWith(lines.slice(0, before.length + 1).join(""))).toBe(true);
      expect(after.slice(0, survivors.length).map(movable)).toEqual(survivors.map(movable));
      const added = after.slice(survivors.length);
      expect(added.filter(({ kind, customType }: any) => !(kind ?? customType).startsWith("sidekicks:qq"))).toEqual([]);
      expect(reopened.getBranch().map(({ id }) => id)).toEqual([...home, ...carried, ...added.map(({ id }) => id)]);
      expect(spendOf(after)).toEqual(spendOf(all));
      expect([manager.getEntries(), manager.getLeafId()]).toEqual([after, reopened.getLeafId()]);
    },
  );
  await fc.assert(property, { seed: 4, numRuns: 200 });
});

test("labels and edits go with the entries that they point at", () => {
  const pointers = ["0", "3"].flatMap((targetId) => [
    { type: "label", targetId },
    { type: "context_edit", targetId },
  ]);
  const entries = chain(user("hello"), question("a"), answer(), pointers);
  expect(planDeletion(entries, entries[1], "7").carried.map(({ id }) => id)).toEqual(["4", "5"]);
});

test("an entry of an unknown type rules deletion out", () => {
  const entries = chain(question("a"), answer(), { type: "checkpoint" });
  expect(planDeletion(entries, entries[0], "3").obstacle).toContain('unknown type "checkpoint"');
});
