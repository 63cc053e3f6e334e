import { expect, test } from "vitest";
import { listItems } from "../../../src/engine/goal/input/list-items.ts";
import { stepsForItems, updateSteps, withSteps } from "../../../src/engine/goal/plan.ts";
import { describeWords, NO_WORDS, quote, withQuotes } from "../../../src/engine/goal/user-words.ts";

test.each([
  ["numbers", "Do this:\n1. parse\n2) print\n\n10. ship", ["parse", "print", "ship"]],
  ["checkboxes", "- [ ] parse\r\n* [ ] print\r\n[ ] ship\r\n1. [ ] rest", ["parse", "print", "ship", "rest"]],
  ["an indented list", "Do this:\n   1. parse\n   2. print", ["parse", "print"]],
  ["an indented list whose first line was trimmed", "1. parse\n    2. print\n    3. ship", ["parse", "print", "ship"]],
  ["nested lists", "1. parse\n   1. lex\n   2. build\n   - [ ] test\n2. print", ["parse", "print"]],
  ["a wrapped item", "1. parse\n   all of it\n2. print\nThanks.", ["parse all of it", "print"]],
  ["fences", "1. parse\n````md\n2. no\n```\n3. no\n````\n~~~\n- [ ] no\n~~~\n2. print", ["parse", "print"]],
  ["one line", "fix these: 1. parse, 2. print; 3) ship", ["parse", "print", "ship"]],
  ["plain bullets", "- parse\n  1. lex\n* print", []],
  ["numbers in prose", "move from version 1. to 2. and then 3.5 of it", []],
  ["a decimal and a link", "1.5 times faster\n[x](http://a) too", []],
])("the steps of an objective with %s", (_name, objective, steps) => {
  expect(listItems(objective).map(({ text }) => text)).toEqual(steps);
});

const REPRODUCE = "1. Open the cart\n2. Add a coupon";
const FILING = "- [x] I have searched the existing issues\n- [ ] This is the latest version";
const TEMPLATE = "<!--\n- [ ] bug\n\n- [ ] feature\n-->";

test.each([
  [
    "headings",
    `### Checklist\n${FILING}\n\n${TEMPLATE}\n## Steps to reproduce\n${REPRODUCE}\n## Ideas\n1. cache it\n## Acceptance criteria\n- parse\n  - nested\n### Also\n* print\n## Notes\n- no`,
  ],
  ["bold labels", `**To Reproduce**\r\n${REPRODUCE}\r\n\r\n**Acceptance Criteria:**\r\n- parse\r\n- print`],
  ["plain labels", `It is wrong.\nSteps to reproduce:\n${REPRODUCE}\nDefinition of done:\n- parse\n- print`],
  ["no criteria", `Repro steps:\n${REPRODUCE}\n\nSo please\n1. parse\n2. print\n\n${TEMPLATE}`],
  ["tasks beside its criteria", "## Tasks\n- [ ] parse\n## Acceptance criteria\n- print"],
  ["the user's own list before it", `Do this:\n1. parse\n\nAcceptance criteria:\n- print`],
  ["an offer to help", "### Tasks\n1. parse\n2. print\n### Are you willing to submit a PR?\n- [ ] Yes I am willing"],
  ["an offer under no heading", "1. parse\n2. print\n\n- [ ] I'd be willing to work on this"],
  ["a checklist of work", `${TEMPLATE}\nChecklist:\n- [ ] parse\n- [ ] print`],
  ["a label that only mentions reproducing", "Reproduce the paper's table:\n1. parse\n2. print"],
])("a pasted issue with %s gives the work as its steps", (_name, objective) => {
  expect(listItems(objective).map(({ text }) => text)).toEqual(["parse", "print"]);
});

test("steps to reproduce are no steps, even on one line", () => {
  expect(listItems("Fix the crash. Steps to reproduce: 1. open 2. close")).toEqual([]);
});

const plan = stepsForItems([], listItems("- [ ] parse\n- [ ] print\n- [x] plan"));

test("a ticked item is done already", () => {
  expect(plan.map(({ id, status }) => [id, status])).toEqual([
    [1, "todo"],
    [2, "todo"],
    [3, "done"],
  ]);
});

test.each([
  [{ id: 1, text: "parse some" }, "cannot be reworded"],
  [{ id: 1, status: "dropped", note: "hard" }, "Only the user can drop"],
  [{ id: 1, status: "done" }, "needs a note"],
  [{ id: 1, status: "blocked", note: " " }, "needs a note"],
  [{ id: 9, status: "doing" }, "no step 9"],
  [{ status: "doing" }, "needs an id"],
])("the update %j is refused, with those beside it", (update, problem) => {
  expect(updateSteps(plan, [{ id: 2, status: "doing" }, update])).toEqual({
    problem: expect.stringContaining(problem),
  });
});

test("a plan that is sent again adds nothing twice, and the model may drop its own steps", () => {
  const again = [{ text: "Parse." }, { id: 2, text: "print", status: "doing" }, { id: 4, text: "docs" }];
  const { steps } = updateSteps(plan, again);
  expect(steps.map(({ id, author }) => [id, author])).toEqual([
    [2, "user"],
    [4, "model"],
  ]);
  expect(updateSteps(withSteps(plan, steps), [{ id: 4, status: "dropped", note: "not needed" }]).steps).toHaveLength(1);
});

test("an edited objective keeps the steps that it still lists, drops the others and adds the new", () => {
  expect(stepsForItems(plan, listItems("1. print\n2. ship"))).toMatchObject([
    { id: 1, status: "dropped" },
    { id: 4, text: "ship", status: "todo" },
  ]);
});

test("pasted logs do not push out a short constraint or the exchange before the goal", () => {
  const logs = ["a", "b", "c"].map((letter) => quote("message", letter.repeat(50_000)));
  const said = [quote("reply", "p".repeat(11_000)), quote("message", "Leave the database alone"), ...logs];
  const text = describeWords(withQuotes(NO_WORDS, said));
  expect(text).toMatch(/p{11000}.*Leave the database alone.*c{11000}.*Cut here.*2 more of the user's messages/s);
  expect(text.length).toBeLessThan(36_000);
});
