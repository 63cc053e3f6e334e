// How a side thread looks in a session. The markers are those of pi-qq, so that its threads open here too.
import { type AssistantMessage, contentText } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { clip, oneLine } from "../../../base/text/plain.ts";
import type { SideExchange } from "../history.ts";
import type { SidePolicy } from "../policy.ts";

export interface Thread {
  /** The marker of the thread's first question. */
  rootId: string;
  /** The policy of the next follow-up. */
  policy: SidePolicy;
  /** The number of sub-threads. */
  depth: number;
}

type Marker = { kind: "question"; policy: SidePolicy; question: string } | { kind: "fork" } | { kind: "closed" };

/** Where an entry stands, given the entries before it on its branch. */
type Position =
  | { kind: "outside" }
  | { kind: "marked"; thread: Thread; question: string }
  | { kind: "asked"; thread: Thread }
  | { kind: "answered" | "stopped"; thread: Thread };

const NAME_LIMIT = 80;
const OUTSIDE: Position = { kind: "outside" };

export function markerOf(entry: SessionEntry): Marker | undefined {
  if (entry.type !== "custom" || (entry.customType !== "qq" && entry.customType !== "qqro")) return undefined;
  const { question, fork, closed } = (entry.data ?? {}) as Record<string, unknown>;
  if (closed === true) return { kind: "closed" };
  if (fork === true) return { kind: "fork" };
  return typeof question === "string" ? { kind: "question", policy: entry.customType, question } : undefined;
}

export function responseOf(entry: SessionEntry): AssistantMessage | undefined {
  return entry.type === "message" && entry.message.role === "assistant" ? entry.message : undefined;
}

/** The thread that a branch ends in, if it is neither merged nor absorbed. */
export function findThread(branch: readonly SessionEntry[]): { thread: Thread; answered: boolean } | undefined {
  const end = branch.reduce(advance, OUTSIDE);
  if (end.kind === "outside") return undefined;
  return { thread: end.thread, answered: end.kind === "answered" };
}

/** The answered questions of a branch, from the marker `rootId` on. */
export function exchangesFrom(branch: readonly SessionEntry[], rootId: string): SideExchange[] {
  const exchanges: SideExchange[] = [];
  for (const entry of branch.slice(branch.findLastIndex(({ id }) => id === rootId))) {
    const marker = markerOf(entry);
    const last = exchanges.at(-1);
    if (marker?.kind === "question") {
      const reads = marker.policy === "qqro" ? [] : undefined;
      exchanges.push({ question: marker.question, answer: "", reads, status: "answered" });
    } else if (last) last.answer = contentText(responseOf(entry)?.content ?? "").trim() || last.answer;
  }
  return exchanges.filter(({ answer }) => answer);
}

/** Whether a session holds more than side questions that were dropped. `entries` is asked only for an empty branch. */
export function holdsConversation(branch: readonly SessionEntry[], entries: () => readonly SessionEntry[]): boolean {
  if (branch.some(({ type }) => type === "message" || type === "custom_message")) return true;
  const where = positions(entries());
  const isOutside = ({ id, type }: SessionEntry): boolean => type === "message" && where.get(id)?.kind === "outside";
  return entries().some((entry) => isOutside(entry) || markerOf(entry)?.kind === "closed");
}

/** The name for a session that begins with the question at `entry`. Pi would list it under our whole prompt. */
export function sessionNameFor(entry: SessionEntry): string | undefined {
  const marker = markerOf(entry);
  return marker?.kind === "question" ? clip(oneLine(`${marker.policy}: ${marker.question}`), NAME_LIMIT) : undefined;
}

/** The position of every entry of a tree, by id. Parents come before their children. */
export function positions(entries: readonly SessionEntry[]): Map<string, Position> {
  const found = new Map<string, Position>();
  for (const entry of entries) found.set(entry.id, advance(found.get(entry.parentId ?? "") ?? OUTSIDE, entry));
  return found;
}

function advance(at: Position, entry: SessionEntry): Position {
  const marker = markerOf(entry);
  if (marker?.kind === "question") {
    const { rootId, depth } = at.kind === "outside" ? { rootId: entry.id, depth: 0 } : at.thread;
    return { kind: "marked", thread: { rootId, depth, policy: marker.policy }, question: marker.question };
  }
  if (at.kind === "outside") return at;
  if (marker?.kind === "fork") return { ...at, thread: { ...at.thread, depth: at.thread.depth + 1 } };
  if (marker || entry.type === "compaction" || entry.type === "branch_summary") return OUTSIDE;
  if (entry.type !== "message") return at;

  const { message } = entry;
  if (message.role === "user") {
    const text = contentText(message.content ?? "");
    // Another extension's input hook may have rewritten the question, or put something before it.
    const isQuestion =
      at.kind === "marked" &&
      (/^qq(ro)?: /.test(text) || (/\bqq(ro)?: /.test(text) && text.includes(at.question.trim())));
    return isQuestion ? { kind: "asked", thread: at.thread } : OUTSIDE;
  }
  if (message.role !== "assistant") return at;
  // A response that no side question awaits belongs to a run that something else started.
  if (at.kind !== "asked") return OUTSIDE;
  if (message.stopReason === "aborted") return { kind: "stopped", thread: at.thread };
  // After tool calls, or an error that Pi retries, the question is still waiting.
  return message.stopReason === "stop" || message.stopReason === "length"
    ? { kind: "answered", thread: at.thread }
    : at;
}
