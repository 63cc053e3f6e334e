import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { AgentTool, AgentToolResult } from "@earendil-works/pi-agent-core";
import {
  createFindTool,
  createGrepTool,
  createLsTool,
  createReadTool,
  detectSupportedImageMimeTypeFromFile,
  type FindToolInput,
  type GrepToolInput,
  type LsToolInput,
  type ReadToolInput,
} from "@earendil-works/pi-coding-agent";
import { clip, errorText, oneLine } from "../../../base/text/plain.ts";
import { type Boundary, enter } from "./boundary.ts";
import { type Evidence, LONGEST_RESULT, ToolOutput } from "./tool-output.ts";
import { readText } from "./read.ts";
import { refuseIfWithheld } from "./secrets.ts";
import { createLinkFinder, find, grep, LARGEST_SEARCHED_MIB, listLinks } from "./search.ts";

type Content = AgentToolResult["content"];

const LARGEST_IMAGE_MIB = 20;

export interface ToolOptions {
  seesImages: boolean;
  /** Gains each line that a result shows. */
  evidence?: Evidence;
  /** Whether a search or a listing ends by naming the links that it did not follow. */
  namesSkippedLinks?: boolean;
}

/** read, grep, find and ls with Pi's schemas, confined to the boundary. They fail by throwing, as Pi's do. */
export function createConfinedTools(
  boundary: Boundary,
  { seesImages, evidence = new Map(), namesSkippedLinks }: ToolOptions,
): AgentTool[] {
  const scope = { boundary, linksIn: namesSkippedLinks ? createLinkFinder(boundary) : undefined };
  const { root } = boundary;
  const nativeRead = createReadTool(root);
  // Pi's ls leaves out the entries that it cannot stat.
  const stat = async (path: string) => (await boundary.exact(path))?.stats ?? Promise.reject(new Error("Denied"));
  const nativeLs = createLsTool(root, { operations: { exists: () => true, stat, readdir: (path) => readdir(path) } });

  const read = async (input: ReadToolInput, signal: AbortSignal): Promise<string | Content> => {
    const file = await enter(boundary, input.path);
    if (file.stats.isDirectory()) throw new Error(`${file.name} is a directory. Use ls.`);
    await refuseIfWithheld(boundary, file);
    if (!(await detectSupportedImageMimeTypeFromFile(file.path))) {
      return readText(file, input, new ToolOutput(evidence), signal);
    }
    if (!seesImages) return `${file.name} is an image, which this model cannot see.`;
    if (file.stats.size > LARGEST_IMAGE_MIB * 2 ** 20) throw new Error(`The image is over ${LARGEST_IMAGE_MIB} MiB.`);
    return (await nativeRead.execute("", { path: verbatim(file.path) }, signal)).content;
  };
  const ls = async ({ path, limit }: LsToolInput, signal: AbortSignal): Promise<Content> => {
    const folder = await enter(boundary, path);
    const { content } = await nativeLs.execute("", { path: verbatim(folder.path), limit }, signal);
    const links = namesSkippedLinks ? await deniedLinks(boundary, folder.path) : [];
    const text = `[Links that lead outside your reach, or nowhere: ${listLinks(links)}.]`;
    return links.length > 0 ? [...content, { type: "text", text }] : content;
  };

  return [
    confine(nativeRead, "Read a text file with line numbers, or an image. Use offset and limit in a long file.", read),
    confine(
      createGrepTool(root),
      `Search file contents. Gives path:line: text. Skips ignored files and those over ${LARGEST_SEARCHED_MIB} MiB.`,
      (input: GrepToolInput, signal) => grep(scope, input, new ToolOutput(evidence), signal),
    ),
    confine(createFindTool(root), "Find files by glob pattern. Skips ignored files.", (input: FindToolInput, signal) =>
      find(scope, input, new ToolOutput(evidence), signal),
    ),
    confine(nativeLs, "List a directory. Directories end in a slash.", ls),
  ];
}

/** What a call does, in a few words for a progress row: "reading src/cart.ts". */
export function describeCall(name: string, input: { path?: unknown; pattern?: unknown }): string {
  const [path, pattern] = [input.path, input.pattern].map((value) => (typeof value === "string" ? value : ""));
  const search = `searching ${path ? `${path} ` : ""}for ${pattern}`;
  return clip(oneLine(name === "read" ? `reading ${path}` : name === "ls" ? `listing ${path || "."}` : search), 200);
}

async function deniedLinks(boundary: Boundary, folder: string): Promise<string[]> {
  const links = (await readdir(folder, { withFileTypes: true })).filter((entry) => entry.isSymbolicLink());
  const targets = await Promise.all(links.map(({ name }) => boundary.exact(join(folder, name))));
  return links.flatMap(({ name }, index) => (targets[index] ? [] : name));
}

/** Pi normalizes a plain path, which could turn a checked name into that of another file. It leaves a URL alone. */
function verbatim(path: string): string {
  return pathToFileURL(path).href;
}

function confine<Input>(
  { name, label, parameters }: Pick<AgentTool, "name" | "label" | "parameters">,
  description: string,
  run: (input: Input, signal: AbortSignal) => Promise<string | Content>,
): AgentTool {
  const cap = (text: string): string =>
    clip(text, LONGEST_RESULT, "\n\n[The result is cut here. Use a read offset or a narrower search.]");
  return {
    name,
    label,
    description,
    parameters,
    execute: async (_id, input, signal = new AbortController().signal) => {
      const result = await run(input as Input, signal).catch((error: unknown) => {
        throw new Error(cap(errorText(error)));
      });
      const content: Content = typeof result === "string" ? [{ type: "text", text: result }] : result;
      return {
        content: content.map((block) => (block.type === "text" ? { ...block, text: cap(block.text) } : block)),
        details: undefined,
      };
    },
  };
}
