import { expect, test } from "vitest";
import { choiceFor, isFromUser, Typing } from "../../../src/engine/qq/thread/choice-keys.ts";
import { CLOSED, eventForLine, transition } from "../../../src/engine/qq/thread/thread.ts";
import { classify } from "../../../src/engine/qq/thread/thread-commands.ts";

const question = { policy: "qq", text: "why?", typed: "/qq why?" };
const served = (markerId) => ({ kind: "served", markerId });
const firstAnswer = [{ kind: "asked", question }, served("m1"), { kind: "answered" }];
const opened = [...firstAnswer, { kind: "chose", choice: "follow-up" }];
const followUp = [{ kind: "followed-up", text: "and?" }, served("m2")];
const command = (name) => ({ kind: "command", command: name });

const play = (events, surface = "tui"): any =>
  events.reduce(({ state }, event) => transition(state, event, surface as any), { state: CLOSED });

test("only a first answer in the TUI ends in a choice", () => {
  expect(play(firstAnswer).state.kind).toBe("choosing");
  expect(play([...opened, ...followUp, { kind: "answered" }]).state.kind).toBe("open");
  expect(play(firstAnswer, "client").state.kind).toBe("parked");
  expect(play(firstAnswer, "print")).toEqual({ state: CLOSED, effects: [{ kind: "delete", rootId: "m1" }] });
});

test("/ro lasts across follow-ups, and /nvm spans every sub-thread", () => {
  const events = [...opened, command("/ro"), command("/sub"), ...followUp];
  expect(play(events).state.question.policy).toBe("qqro");
  events.push({ kind: "answered" });
  expect(play(events).state.thread).toEqual({ rootId: "m1", policy: "qqro", depth: 1 });
  expect(play([...events, command("/ro")]).state.thread.policy).toBe("qq");
  expect(play([...events, command("/nvm")]).effects).toEqual([{ kind: "delete", rootId: "m1" }]);
});

test("a failed follow-up is rewound alone and goes back to the editor", () => {
  const { state, effects } = play([...opened, ...followUp, { kind: "failed", reason: "No." }]);
  expect(state).toEqual(play(opened).state);
  expect(effects).toEqual([
    { kind: "rewind", rootId: "m2" },
    { kind: "refuse", reason: "No.", typed: "and?" },
  ]);
});

test("a question that another run overtook is given back, and that run is not rewound", () => {
  const { state, effects } = play([...firstAnswer.slice(0, 2), { kind: "left", absorbed: true }]);
  expect(state).toEqual(CLOSED);
  expect(effects.map(({ kind, typed }) => typed ?? kind)).toEqual(["mark", "say", "/qq why?"]);
});

test("pi -p deletes only its own question from a thread that it found", () => {
  const found = { kind: "found", thread: { rootId: "old", policy: "qq", depth: 0 }, answered: true };
  expect(play([found, ...firstAnswer], "print").effects).toEqual([{ kind: "delete", rootId: "m1" }]);
});

test.each([
  [true, true, "followed-up"],
  [true, false, undefined],
  [false, true, undefined],
])("plain text in a reopened thread (answered: %s, from the editor: %s) is %s", (answered, fromEditor, kind) => {
  const { state } = play([{ kind: "found", thread: { rootId: "m1", policy: "qq", depth: 0 }, answered }]);
  expect(eventForLine(state, { text: "and?", meaning: { kind: "text" }, fromEditor })?.kind).toBe(kind);
});

test.each([
  ["command", [" /nvm ", "/ro", "/sub", "/merge\n"]],
  ["near-miss", ["/nvm'", "/subx", "/NVM", "/nmv", "/mrege", "/merg", "/nbm", "/merge now", "/ro what?"]],
  ["slash", ["/whatever", "/rm", "/skill:nvm"]],
  ["text", ["nvm", "what does /nvm do?", "", "/home/me/a.ts throws?", "/root/a.ts", "/subdir/", "/a.ts", "/usr is?"]],
])("lines that are a %s", (kind, lines) => {
  expect(lines.map((line) => classify(line, ["rm"]).kind)).toEqual(lines.map(() => kind));
});

test.each([
  ["follow up", ["f", "F", "\x1b[102u", "\x1b[102;2u"], { choice: "follow-up", types: false }],
  ["merge", ["m", "M", "\x1b[109u"], { choice: "merge", types: false }],
  [
    "dismiss and type",
    ["x", " ", "/", "é", "中", "😀", "\x1b[120u", "\x1b[200~f\x1b[201~"],
    { choice: "dismiss", types: true },
  ],
  ["only dismiss", ["\x1b", "\r", "\x7f", "\x1b[A", "\x06", "\x1b[27u", "\x1bf"], { choice: "dismiss", types: false }],
  ["scroll", ["\x1b[5~", "\x1b[6~", "\x1b[5;2~", "\x1b[1;5A"], undefined],
  ["are mouse or focus events", ["\x1b[<64;10;5M", "\x1b[<0;3;3m", "\x1b[M !!", "\x1b[I", "\x1b[O"], undefined],
  [
    "are terminal replies",
    ["\x1b[6;18;9t", "\x1b[?62;22c", "\x1b]11;rgb:0/0/0\x07", "\x1b[?997;1n", "\x1b[?7u", "\x1b[12;40R"],
    undefined,
  ],
])("inputs that %s", (_name, inputs, decision) => {
  expect(inputs.map(choiceFor)).toEqual(inputs.map(() => decision));
});

test("keys, pastes and the wheel show that the user is there, and what the terminal says by itself does not", () => {
  expect(["a", "\r", "\x1b", "\x1b[5~", "\x1b[200~a", "\x1b[<64;10;5M"].filter((data) => !isFromUser(data))).toEqual(
    [],
  );
  expect(["\x1b[13;1:3u", "\x1b[O", "\x1b[?997;1n", "\x1b[<35;3;3M"].filter(isFromUser)).toEqual([]);
});

test("typing that began before the answer goes on until a pause or another kind of key", () => {
  let now = 0;
  const typing = new Typing({ now: () => now });
  const after = (ms, data) => ((now += ms), typing.continues(data));
  expect(after(10, "f")).toBe(false);
  typing.hear("a");
  expect([after(300, "m"), after(600, "\x7f"), after(600, "f"), after(800, "f")]).toEqual([true, true, true, false]);
  typing.hear("a");
  expect([after(10, "\r"), after(10, "m")]).toEqual([false, false]);
});
