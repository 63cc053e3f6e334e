// The life of a side thread, from the question to its merge or dismissal.
import type { ImageContent } from "@earendil-works/pi-ai";
import { POLICIES, type SidePolicy } from "../policy.ts";
import type { Thread } from "./markers.ts";
import type { ThreadCommand, Typed } from "./thread-commands.ts";

export interface SideQuestion {
  policy: SidePolicy;
  text: string;
  images?: ImageContent[];
  /** The line as typed, to give back if the question goes unanswered. */
  typed: string;
}

type Resting =
  | { kind: "closed" }
  /** The editor belongs to the thread. */
  | { kind: "open"; thread: Thread }
  /** The thread can be continued or ended by a command, and an ordinary message absorbs it. */
  | { kind: "parked"; thread: Thread; answered: boolean };

export type ThreadState =
  | Resting
  | { kind: "queued"; question: SideQuestion; from: Resting }
  | { kind: "asking"; question: SideQuestion; markerId: string; thread: Thread; from: Resting }
  | { kind: "choosing"; thread: Thread };

export type ThreadEvent =
  | { kind: "found"; thread: Thread; answered: boolean }
  /** `/qq` or `/qqro`. */
  | { kind: "asked"; question: SideQuestion }
  | { kind: "followed-up"; text: string; images?: ImageContent[]; meant?: ThreadCommand }
  | { kind: "command"; command: ThreadCommand }
  | { kind: "too-early"; typed: string }
  | { kind: "withdrawn"; reason: string }
  | { kind: "served"; markerId: string }
  | { kind: "answered" }
  | { kind: "failed"; reason: string }
  | { kind: "chose"; choice: Choice }
  /** A drop failed, and the step that asked for it was not taken. With `retries`, it waits for the disk. */
  | { kind: "stuck"; reason: string; retries: boolean }
  /** The conversation went on from the thread's end, or moved away from it. */
  | { kind: "left"; absorbed: boolean };

export type Choice = "follow-up" | "merge" | "dismiss";

export type ThreadEffect =
  | { kind: "say"; text: string }
  | { kind: "refuse"; reason: string; typed?: string }
  | { kind: "mark"; data: { fork: true } | { closed: true } }
  | { kind: "delete"; rootId: string }
  | { kind: "rewind"; rootId: string };

interface ThreadTransition {
  state: ThreadState;
  effects: ThreadEffect[];
}

/** The TUI has keys and an editor. `pi -p` keeps no thread. A client is RPC or JSON. */
export type ThreadSurface = "tui" | "print" | "client";

export const CLOSED = { kind: "closed" } as const;

const IN_FLIGHT = "A side question is still under way. Wait for its answer, or stop it.";
const CLOSE: ThreadEffect = { kind: "mark", data: { closed: true } };

export function threadOf(state: ThreadState): Thread | undefined {
  if (state.kind === "queued") return threadOf(state.from);
  return state.kind === "closed" ? undefined : state.thread;
}

/** Whether plain text in the editor is a side question. */
export function ownsEditor(state: ThreadState): boolean {
  return ("from" in state ? state.from : state).kind === "open";
}

/** The event that a submitted line stands for. Any other line goes on to the main conversation. */
export function eventForLine(
  state: ThreadState,
  line: { text: string; images?: ImageContent[]; meaning: Typed; fromEditor: boolean },
): ThreadEvent | undefined {
  const { text, images, meaning } = line;
  if (!threadOf(state)) return undefined;
  if (state.kind === "queued" || state.kind === "asking") return { kind: "too-early", typed: text };
  if (meaning.kind === "command") return { kind: "command", command: meaning.command };
  if (meaning.kind === "near-miss") return { kind: "followed-up", text, images, meant: meaning.command };
  const isFollowUp = meaning.kind === "text" && line.fromEditor && state.kind !== "parked";
  return isFollowUp ? { kind: "followed-up", text, images } : undefined;
}

export function transition(state: ThreadState, event: ThreadEvent, surface: ThreadSurface): ThreadTransition {
  if (event.kind === "too-early") return step(state, { kind: "refuse", reason: IN_FLIGHT, typed: event.typed });
  if (event.kind === "left") return leave(state, event.absorbed);
  if (event.kind === "stuck") return stay(state, event, surface);
  if (event.kind === "asked") {
    const { question } = event;
    if (state.kind === "closed" || state.kind === "parked") return step({ kind: "queued", question, from: state });
    const reason =
      state.kind === "open" || state.kind === "choosing"
        ? `You are in a side thread, where /${question.policy} is not needed: type the question by itself.`
        : IN_FLIGHT;
    return step(state, { kind: "refuse", reason, typed: question.typed });
  }
  switch (state.kind) {
    case "closed":
      return event.kind === "found" ? reopen(event.thread, event.answered, surface) : step(state);
    case "queued":
      return whileQueued(state, event);
    case "asking":
      return whileAsking(state, event, surface);
    case "choosing":
      if (event.kind !== "chose") return inThread({ kind: "open", thread: state.thread }, event);
      if (event.choice === "follow-up") return step({ kind: "open", thread: state.thread });
      return obey({ kind: "open", thread: state.thread }, event.choice === "merge" ? "/merge" : "/nvm");
    case "open":
    case "parked":
      return inThread(state, event);
  }
}

/** For where there is no editor, whose title would name these commands. */
const PARKED_HELP = "/qq continues it, /nvm deletes it, and /merge or an ordinary message keeps it.";

function reopen(thread: Thread, answered: boolean, surface: ThreadSurface): ThreadTransition {
  if (answered && surface === "tui")
    return step({ kind: "open", thread }, say("This session ends in a side thread. What you type is a follow-up."));
  const what = answered ? "a side thread" : "a side thread whose last question has no answer";
  const help = surface === "tui" ? "" : ` ${PARKED_HELP}`;
  return step({ kind: "parked", thread, answered }, say(`This session ends in ${what}.${help}`));
}

function whileQueued(state: ThreadState & { kind: "queued" }, event: ThreadEvent): ThreadTransition {
  const { question, from } = state;
  if (event.kind === "withdrawn") return step(from, { kind: "refuse", reason: event.reason, typed: question.typed });
  if (event.kind !== "served") return step(state);
  const thread = { rootId: event.markerId, depth: 0, ...threadOf(from), policy: question.policy };
  return step({ kind: "asking", question, markerId: event.markerId, thread, from });
}

function whileAsking(
  state: ThreadState & { kind: "asking" },
  event: ThreadEvent,
  surface: ThreadSurface,
): ThreadTransition {
  const { question, markerId, thread, from } = state;
  if (event.kind === "failed") {
    const refusal: ThreadEffect = { kind: "refuse", reason: event.reason, typed: question.typed };
    return step(from, { kind: surface === "print" ? "delete" : "rewind", rootId: markerId }, refusal);
  }
  if (event.kind !== "answered") return step(state);
  // An older thread that the session ended in is not this command's to delete.
  if (surface === "print") return step(from, { kind: "delete", rootId: markerId });
  if (surface === "client") {
    return step({ kind: "parked", thread, answered: true }, say(`The side thread stays. ${PARKED_HELP}`));
  }
  return step({ kind: from.kind === "open" ? "open" : "choosing", thread });
}

function inThread(state: Exclude<Resting, { kind: "closed" }>, event: ThreadEvent): ThreadTransition {
  if (event.kind === "command") return obey(state, event.command);
  if (event.kind !== "followed-up") return step(state);
  const { text, images, meant } = event;
  const question = { policy: state.thread.policy, text, images, typed: text };
  const notes = meant ? [say(`That was asked as a follow-up. The command is exactly ${meant}, by itself.`)] : [];
  return step({ kind: "queued", question, from: state }, ...notes);
}

function obey(state: Exclude<Resting, { kind: "closed" }>, command: ThreadCommand): ThreadTransition {
  const { thread } = state;
  switch (command) {
    case "/nvm":
      return step(CLOSED, { kind: "delete", rootId: thread.rootId });
    case "/merge":
      return step(CLOSED, CLOSE, say("Side thread merged into the conversation."));
    case "/sub": {
      const depth = thread.depth + 1;
      const boundary: ThreadEffect = { kind: "mark", data: { fork: true } };
      return step({ ...state, thread: { ...thread, depth } }, boundary, say(`Sub-thread ${depth} started.`));
    }
    case "/ro": {
      if (state.kind === "parked") return step(state, { kind: "refuse", reason: "Ask with /qq or /qqro instead." });
      const policy = thread.policy === "qq" ? "qqro" : "qq";
      return step({ ...state, thread: { ...thread, policy } }, say(`Follow-ups now run: ${POLICIES[policy].label}.`));
    }
  }
}

function leave(state: ThreadState, absorbed: boolean): ThreadTransition {
  if (!threadOf(state)) return step(state);
  const effects: ThreadEffect[] = absorbed ? [CLOSE, say("The side thread is now part of the conversation.")] : [];
  if (state.kind === "queued") return step({ ...state, from: CLOSED }, ...effects);
  if (state.kind === "asking") {
    effects.push({ kind: "refuse", reason: "Another run started first. Ask again.", typed: state.question.typed });
  }
  return step(CLOSED, ...effects);
}

function stay(state: ThreadState, stuck: ThreadEvent & { kind: "stuck" }, surface: ThreadSurface): ThreadTransition {
  const thread = threadOf(state);
  if (!thread) return step(state);
  const until = stuck.retries ? " until the disk works" : "";
  const reason = `The side thread could not be dropped (${stuck.reason}), so it stays${until}. /nvm tries again.`;
  const resting: Resting = surface === "tui" ? { kind: "open", thread } : { kind: "parked", thread, answered: true };
  return step(resting, { kind: "refuse", reason });
}

function step(state: ThreadState, ...effects: ThreadEffect[]): ThreadTransition {
  return { state, effects };
}

function say(text: string): ThreadEffect {
  return { kind: "say", text };
}
