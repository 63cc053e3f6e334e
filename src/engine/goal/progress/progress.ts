// Whether a response got the goal further. Work always does, and is one of these:
// - a call that was not made before changes files, acts with success, or shows the model text that it has not seen
// - a call that was made before changes files, and succeeds with a new result
// - the model opens a file for the first time, or finishes a step of a plan that it does not keep adding to
// Anything else that is new, such as another poll or a rewritten test report, counts only for a while after work.
import { hash } from "node:crypto";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { contentText, type ToolCall, type ToolResultMessage } from "@earendil-works/pi-ai";
import { clip } from "../../../base/text/plain.ts";
import { READ_ONLY_TOOLS } from "../../shared/read-only/names.ts";
import { GOAL_TOOLS } from "../goal.ts";
import type { StepUpdate } from "../plan.ts";
import { actionOf } from "./shell-command.ts";
import { timelessInput, timelessOutput } from "./timeless.ts";
import { filesNamedIn, newestChange } from "./work-files.ts";

const EDITING_TOOLS = new Set(["edit", "write"]);

/** Less unseen text than this is no more than a status line. */
const LEAST_READING = 120;
/** For so many responses after work, what is merely new counts too. It may be work that we cannot see. */
const RESPONSES_AFTER_WORK = 10;
const KEPT_LINES = 100_000;
const KEPT_CALLS = 12;

/** One response, with the results of its tool calls. */
export interface Turn {
  progress: boolean;
  calledTools: boolean;
  /** Whether it repeated a call that only an earlier session has seen, as a model does to find its feet. */
  recap?: boolean;
  text?: string;
}

/** A tool call that ran. One that a hook refused, or that Pi found invalid, is never reported. */
export interface Execution {
  toolName: string;
  input: Record<string, unknown>;
  content: ToolResultMessage["content"];
  isError: boolean;
}

/** What the goal has met so far. It crosses a handoff. */
export interface Memory {
  /** Calls together with their results. */
  calls: Set<string>;
  /** Calls, files, states of the work tree and finished steps. */
  things: Set<string>;
  lines: Set<string>;
}

/** Follows the conversation, and tells for each response whether the goal got further. */
export class ProgressTracker {
  readonly memory: Memory;
  readonly #cwd: string;
  readonly #fingerprint: () => Promise<string | undefined>;
  readonly #inherited: Set<string>;
  readonly #recent: string[] = [];
  #sinceWork = 0;
  /** How often the model has written steps since it last did anything but finish them. */
  #plannings = 0;
  /** Evident work spares us a look at the files. The next look then cannot tell whose change it sees. */
  #knowsFiles = false;
  #newestChange = 0;
  #turn = newTurn([], "");

  /** `fingerprint` is equal whenever the files are, and undefined outside git. */
  constructor(cwd: string, fingerprint: () => Promise<string | undefined>, memory?: Memory) {
    this.#cwd = cwd;
    this.#fingerprint = fingerprint;
    this.memory = memory ?? { calls: new Set(), things: new Set(), lines: new Set() };
    this.#inherited = new Set(memory?.calls);
  }

  /** The latest calls and their results, for someone who is to say why the model is stuck. */
  get recent(): string {
    return this.#recent.join("\n\n");
  }

  /** Why a claim in the current response cannot stand: the model made it before it knew how its other calls went. */
  get spoiler(): string | undefined {
    const { failed, open } = this.#turn;
    const pending = [...open.values()].find(({ name }) => EDITING_TOOLS.has(name));
    return failed
      ? `${failed} failed in the same response`
      : pending && `${pending.name} follows it in the same response`;
  }

  /** The user has spoken or resumed, and the model gets the benefit of the doubt again. */
  renew(): void {
    this.#sinceWork = 0;
    this.#plannings = 0;
  }

  /** The suite itself has changed a file, which the next look must not take for the model's work. */
  changedBySuite(): void {
    this.#knowsFiles = false;
  }

  stepFinished(id: number): void {
    if (this.#isNew(`step ${id}`)) this.#turn.finishedStep = true;
  }

  executed(execution: Execution): void {
    const { toolName, input, content, isError } = execution;
    // A command that fails has still run. Any other tool's error means that nothing was done.
    if (isError && toolName !== "bash") return;
    if (toolName === "goal_plan" && (input.steps as StepUpdate[] | undefined)?.some(({ text }) => text))
      this.#plannings++;
    if (GOAL_TOOLS.includes(toolName)) return;
    const turn = this.#turn;
    const call = readCall(execution, this.#cwd);
    const output = content.map((block) => (block.type === "text" ? timelessOutput(block.text) : digest(block.data)));
    const outcome = digest([call.whole, ...output].join("\0"));
    turn.acted ||= call.action !== undefined;
    turn.recap = this.#inherited.delete(outcome) || turn.recap;
    if (this.memory.calls.has(outcome)) return;
    this.memory.calls.add(outcome);
    turn.new = true;

    const isFirst = this.#isNew(digest(call.action ?? call.whole));
    const newFiles = call.files.filter((file) => this.#isNew(file));
    const hasRead = this.#unseenLength(output.join("\n"), call.whole) >= LEAST_READING;
    turn.work ||= newFiles.length > 0 || (isFirst && (hasRead || (call.successCounts === true && !isError)));
    turn.changeIsWork ||= call.action !== undefined && (isFirst || !isError);
  }

  /** Resolves with the turn that `message` completes, if it completes one. */
  async observe(message: AgentMessage): Promise<Turn | undefined> {
    if (message.role === "assistant") {
      const failed = message.stopReason === "error" || message.stopReason === "aborted";
      const calls = failed ? [] : message.content.filter((block) => block.type === "toolCall");
      this.#turn = newTurn(calls, contentText(message.content).trim());
      if (failed || calls.length > 0) return undefined;
      this.#sinceWork++;
      this.#remember(`The model said: ${clip(this.#turn.text, 600)}`);
      return { progress: false, calledTools: false, text: this.#turn.text };
    }
    const turn = this.#turn;
    const call = message.role === "toolResult" && turn.open.get(message.toolCallId);
    if (!call) return undefined;
    turn.open.delete(call.id);
    if (message.isError) turn.failed ??= call.name;
    const result = contentText(message.content).slice(-1000).toWellFormed();
    this.#remember(
      `${call.name} ${clip(JSON.stringify(call.arguments), 400)}\n${message.isError ? "Failed: " : ""}${result}`,
    );
    if (turn.open.size > 0) return undefined;
    return { progress: await this.#madeProgress(turn), calledTools: true, recap: turn.recap, text: turn.text };
  }

  async #madeProgress(turn: OpenTurn): Promise<boolean> {
    const looksAtFiles = turn.acted && !turn.work;
    const changed = looksAtFiles && (await this.#filesChanged()) && this.#knowsFiles;
    if (turn.acted) this.#knowsFiles = looksAtFiles;
    const worked = turn.work || (changed && turn.changeIsWork);
    if (worked) this.#plannings = 0;
    this.#sinceWork = worked || (turn.finishedStep && this.#plannings <= 1) ? 0 : this.#sinceWork + 1;
    return (turn.new || changed || turn.finishedStep) && this.#sinceWork <= RESPONSES_AFTER_WORK;
  }

  async #filesChanged(): Promise<boolean> {
    const fingerprint = await this.#fingerprint();
    if (fingerprint !== undefined) return this.#isNew(fingerprint);
    const before = this.#newestChange;
    this.#newestChange = Math.max(before, await newestChange(this.#cwd));
    return this.#newestChange > before;
  }

  /** Lines that differ only in their numbers and ids are the same line, and an echo of the call says nothing. */
  #unseenLength(output: string, call: string): number {
    const { lines } = this.memory;
    if (lines.size > KEPT_LINES) lines.clear();
    let length = 0;
    for (const line of output.split("\n")) {
      const words = (line.match(/[\p{L}\p{M}\d]+/gu) ?? []).filter((word) => !/\d/.test(word));
      const key = digest(words.join(" "));
      if (!lines.has(key) && !words.every((word) => call.includes(word))) length += words.join(" ").length;
      lines.add(key);
    }
    return length;
  }

  #isNew(thing: string): boolean {
    const { things } = this.memory;
    return things.size < things.add(thing).size;
  }

  #remember(line: string): void {
    if (this.#recent.push(line) > KEPT_CALLS) this.#recent.shift();
  }
}

interface OpenTurn {
  /** The calls that have no result yet. */
  open: Map<string, ToolCall>;
  text: string;
  /** The first tool that failed. */
  failed?: string;
  /** A call did work, whatever became of the files. */
  work: boolean;
  /** A call or its result was new in some way. */
  new: boolean;
  /** A call may have changed files. */
  acted: boolean;
  /** Files that changed are more than the by-product of a repeated call. */
  changeIsWork: boolean;
  finishedStep: boolean;
  recap: boolean;
}

function newTurn(calls: ToolCall[], text: string): OpenTurn {
  const open = new Map(calls.map((call) => [call.id, call]));
  return { open, text, work: false, new: false, acted: false, changeIsWork: false, finishedStep: false, recap: false };
}

interface Call {
  /** The tool and its input, without times. */
  whole: string;
  /** The part of it that may change something, if any. */
  action?: string;
  successCounts?: boolean;
  files: string[];
}

function readCall({ toolName, input }: Execution, cwd: string): Call {
  const whole = `${toolName}\0${timelessInput(input)}`;
  if (toolName === "bash" && typeof input.command === "string") {
    const action = actionOf(input.command);
    const files = filesNamedIn(input.command, cwd);
    return {
      whole,
      files,
      action: action && timelessInput({ action: action.text }),
      successCounts: action?.successCounts,
    };
  }
  // A script's own calls are reported one by one.
  const looks = toolName === "codemode" || READ_ONLY_TOOLS.includes(toolName);
  return looks
    ? { whole, files: toolName === "read" ? [whole] : [] }
    : { whole, files: [], action: whole, successCounts: true };
}

function digest(text: string): string {
  return hash("sha1", text, "base64");
}
