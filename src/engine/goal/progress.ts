import { hash } from "node:crypto";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { contentText, type ToolCall, type ToolResultMessage } from "@earendil-works/pi-ai";
import { clip } from "../../text/plain.ts";
import { READ_ONLY_TOOLS } from "../read-only/names.ts";
import { GOAL_TOOLS } from "./goal.ts";
import { timelessInput, timelessOutput } from "./timeless.ts";
import { filesNamedIn, newestChange, onlyLooks } from "./work-files.ts";

const EDITING_TOOLS = new Set(["edit", "write"]);

/** Less unseen text than this is no more than a status line. */
const LEAST_READING = 120;
/** The same call that keeps finding unseen text while no file changes is polling. */
const READINGS_OF_ONE_CALL = 3;
/** A call that is merely new may be work that we cannot see. It counts for this many responses after clear progress. */
const UNCLEAR_RESPONSES = 16;
const KEPT_LINES = 100_000;
const KEPT_CALLS = 12;

/** One response, with the results of its tool calls. */
export interface Step {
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
  calls: Set<string>;
  /** Files, states of the work tree and finished steps. */
  things: Set<string>;
  lines: Set<string>;
}

/** Follows the conversation, and tells for each response whether the goal got further. */
export class ProgressTracker {
  readonly memory: Memory;
  readonly #cwd: string;
  readonly #fingerprint: () => Promise<string | undefined>;
  readonly #inherited: Set<string>;
  readonly #readings = new Map<string, number>();
  readonly #recent: string[] = [];
  #unclear = 0;
  #newestChange = 0;
  #step = newStep([], "");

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
    const { failed, open } = this.#step;
    const pending = [...open.values()].find(({ name }) => EDITING_TOOLS.has(name));
    return failed
      ? `${failed} failed in the same response`
      : pending && `${pending.name} follows it in the same response`;
  }

  /** The user has spoken or resumed, and the model gets the benefit of the doubt again. */
  renew(): void {
    this.#unclear = 0;
    this.#readings.clear();
  }

  stepFinished(id: number): void {
    this.#step.clear = this.#isNew(`step ${id}`) || this.#step.clear;
  }

  executed({ toolName, input, content, isError }: Execution): void {
    const command = toolName === "bash" && typeof input.command === "string" ? input.command : undefined;
    // A command that fails has still run. Any other tool's error means that nothing was done.
    if (GOAL_TOOLS.includes(toolName) || (isError && command === undefined)) return;
    const step = this.#step;
    const call = `${toolName}\0${timelessInput(input)}`;
    const output = content.map((block) => (block.type === "text" ? timelessOutput(block.text) : digest(block.data)));
    const print = digest([call, ...output].join("\0"));
    // A script's own calls are reported one by one.
    const looks = toolName === "codemode" || (command ? onlyLooks(command) : READ_ONLY_TOOLS.includes(toolName));
    step.mayHaveWritten ||= !looks;
    step.recap = this.#inherited.delete(print) || step.recap;
    if (this.memory.calls.has(print)) return;
    this.memory.calls.add(print);
    step.new = true;

    const files = command ? filesNamedIn(command, this.#cwd) : toolName === "read" ? [call] : [];
    const newFiles = files.filter((file) => this.#isNew(file));
    const read = this.#unseenLength(output.join("\n"), call) >= LEAST_READING && this.#mayRead(call);
    if (EDITING_TOOLS.has(toolName)) this.#readings.clear();
    step.clear ||= EDITING_TOOLS.has(toolName) || newFiles.length > 0 || read;
  }

  /** Resolves with the step that `message` completes, if it completes one. */
  async observe(message: AgentMessage): Promise<Step | undefined> {
    if (message.role === "assistant") {
      const failed = message.stopReason === "error" || message.stopReason === "aborted";
      const calls = failed ? [] : message.content.filter((block) => block.type === "toolCall");
      this.#step = newStep(calls, contentText(message.content).trim());
      if (failed || calls.length > 0) return undefined;
      this.#unclear++;
      this.#remember(`The model said: ${clip(this.#step.text, 600)}`);
      return { progress: false, calledTools: false, text: this.#step.text };
    }
    const step = this.#step;
    const call = message.role === "toolResult" && step.open.get(message.toolCallId);
    if (!call) return undefined;
    step.open.delete(call.id);
    if (message.isError) step.failed ??= call.name;
    const result = contentText(message.content).slice(-1000).toWellFormed();
    this.#remember(
      `${call.name} ${clip(JSON.stringify(call.arguments), 400)}\n${message.isError ? "Failed: " : ""}${result}`,
    );
    if (step.open.size > 0) return undefined;
    const clear = step.clear || (step.mayHaveWritten && (await this.#filesChanged()));
    this.#unclear = clear ? 0 : this.#unclear + 1;
    const progress = clear || (step.new && this.#unclear <= UNCLEAR_RESPONSES);
    return { progress, calledTools: true, recap: step.recap, text: step.text };
  }

  async #filesChanged(): Promise<boolean> {
    const fingerprint = await this.#fingerprint();
    const before = this.#newestChange;
    if (fingerprint === undefined) this.#newestChange = Math.max(before, await newestChange(this.#cwd));
    const changed = fingerprint === undefined ? this.#newestChange > before : this.#isNew(fingerprint);
    if (changed) this.#readings.clear();
    return changed;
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

  #mayRead(call: string): boolean {
    const readings = (this.#readings.get(call) ?? 0) + 1;
    this.#readings.set(call, readings);
    return readings <= READINGS_OF_ONE_CALL;
  }

  #isNew(thing: string): boolean {
    const { things } = this.memory;
    return things.size < things.add(thing).size;
  }

  #remember(line: string): void {
    if (this.#recent.push(line) > KEPT_CALLS) this.#recent.shift();
  }
}

interface OpenStep {
  /** The calls that have no result yet. */
  open: Map<string, ToolCall>;
  text: string;
  /** The first tool that failed. */
  failed?: string;
  /** Files changed, a step finished, or the model read something that it had not seen. */
  clear: boolean;
  /** A call or its result was new in some way. */
  new: boolean;
  mayHaveWritten: boolean;
  recap: boolean;
}

function newStep(calls: ToolCall[], text: string): OpenStep {
  const open = new Map(calls.map((call) => [call.id, call]));
  return { open, text, clear: false, new: false, mayHaveWritten: false, recap: false };
}

function digest(text: string): string {
  return hash("sha1", text, "base64");
}
