// Lets a read-only question list and search through `read`, which on Pi's defaults is the only tool that it may use.
import type { AgentTool } from "@earendil-works/pi-agent-core";
import type { ToolCall, ToolResultMessage } from "@earendil-works/pi-ai";
import { type Boundary, createBoundary } from "../shared/read-only/boundary.ts";
import { runCall, toolFor } from "../shared/read-only/run-call.ts";
import { findSearchBinary } from "../shared/read-only/search-binaries.ts";
import { createConfinedTools } from "../shared/read-only/tools.ts";
import { NO_TOOLS } from "./policy.ts";

const SEARCH_PATH = /^(.*?)\?(grep|find)=(.+)$/s;
/** A search looks like a URL, so models add options to it. As part of the pattern, one would hide every match. */
const OPTION = /(?<![\\&])&[a-z]\w*=/i;
const NO_OPTIONS =
  'Not run: a search takes no options, only one pattern. Put (?i) before a regex to ignore case, and write a real "&" as "[&]".';

export function isSearchPath(path: string): boolean {
  return SEARCH_PATH.test(path);
}

/** What the model is told with a read-only question. `tools` are those that it both has and may use. */
export function readingInstruction(tools: readonly string[]): string {
  // A small model that is told of find_skills searches the project with it.
  const direct = tools.filter((name) => name !== "codemode" && name !== "find_skills");
  if (direct.length === 0) return NO_TOOLS;
  const readStandsFor = (tool: string): boolean => tools.includes("read") && !tools.includes(tool);
  return [
    `Use only ${direct.join(", ")} for it${tools.includes("codemode") ? ", also in a codemode script" : ""}.`,
    readStandsFor("ls") && "To list a folder, read it.",
    readStandsFor("grep") &&
      findSearchBinary("rg") &&
      'To search inside files, read the path "FOLDER?grep=REGEX", as in ".?grep=parseDate".',
    readStandsFor("find") &&
      findSearchBinary("fd") &&
      'To find files by name, read the path "FOLDER?find=GLOB", as in ".?find=*.json".',
    "Change nothing, and answer in text.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** read, grep, find and ls, confined to the working directory. */
export class Reader {
  readonly tools: readonly AgentTool[];
  readonly #boundary: Boundary;

  private constructor(boundary: Boundary, seesImages: boolean) {
    this.#boundary = boundary;
    this.tools = createConfinedTools(boundary, { seesImages });
  }

  /** A file with secrets can be read only if `userWords` name it. */
  static async open(cwd: string, seesImages: boolean, userWords = ""): Promise<Reader> {
    return new Reader(await createBoundary(cwd, [], userWords), seesImages);
  }

  /** Runs a call, or what it stands for. `onStart` hears the tool that runs. */
  async run(call: ToolCall, signal: AbortSignal, onStart?: Parameters<typeof runCall>[3]): Promise<ToolResultMessage> {
    const meant = await this.#resolve(call);
    const result = await runCall(meant, this.tools, signal, (name, input) => {
      if (meant !== call && OPTION.test(String(input.pattern))) throw new Error(NO_OPTIONS);
      onStart?.(name, input);
    });
    return { ...result, toolName: call.name };
  }

  /** The listing or search that a `read` stands for. Any other call stands for itself. */
  async #resolve(call: ToolCall): Promise<ToolCall> {
    const path = call.arguments.path ?? call.arguments.file_path;
    if (toolFor(call, this.tools)?.name !== "read" || typeof path !== "string") return call;
    const place = await this.#boundary.locate(path);
    if (place) return place.stats.isDirectory() ? { ...call, name: "ls", arguments: { path } } : call;
    const [, folder, name, pattern = ""] = SEARCH_PATH.exec(path) ?? [];
    return name ? { ...call, name, arguments: { pattern, ...(folder && folder !== "." && { path: folder }) } } : call;
  }
}
