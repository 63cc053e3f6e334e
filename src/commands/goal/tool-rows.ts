// The goal's tool calls in the transcript. Pi's own rows would pass the escapes in their text to the terminal.
import type { AgentToolResult } from "@earendil-works/pi-agent-core";
import { contentText } from "@earendil-works/pi-ai";
import type { Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Text } from "@earendil-works/pi-tui";
import { tidyPlanInput } from "../../engine/goal/input/tool-input.ts";
import { isObject } from "../../base/json.ts";
import { duration } from "../../base/text/format.ts";
import { clip, oneLine, plainText } from "../../base/text/plain.ts";

const PREVIEW = 160;
const MARKS = new Map<unknown, string>([
  ["doing", "●"],
  ["done", "✓"],
  ["blocked", "!"],
  ["dropped", "–"],
]);

/** The arguments may still be streaming in, and have not been validated. */
export function drawCall(name: string, input: unknown, theme: Theme, expanded: boolean): Component {
  const fit = (text: string): string => theme.fg("muted", expanded ? plainText(text) : clip(oneLine(text), PREVIEW));
  const title = theme.fg("toolTitle", theme.bold(name));
  const args = name === "goal_plan" ? tidyPlanInput(input) : input;
  const { steps, reason, waitSeconds, ...others } = isObject(args) ? args : {};
  if (Array.isArray(steps)) return new Text([title, ...steps.filter(isObject).map(stepRow).map(fit)].join("\n"), 0, 0);
  const wait = typeof waitSeconds === "number" && waitSeconds > 0 && duration(waitSeconds * 1000);
  // The notice that the goal has stopped, or waits, gives the reason.
  return new Text(`${title} ${fit(words([expanded && reason, wait, ...Object.values(others)], " · "))}`, 0, 0);
}

/** A result is written for the model. Unless it is expanded, only the first line of a refusal shows. */
export function drawResult(
  result: AgentToolResult<unknown>,
  isError: boolean,
  theme: Theme,
  expanded: boolean,
): Component {
  const text = plainText(contentText(result.content));
  const refused = isError || text.startsWith("Not complete");
  const shown = expanded ? text : refused && clip(text.split("\n", 1).join(""), PREVIEW);
  return new Text(shown ? theme.fg(refused ? "warning" : "muted", shown) : "", 0, 0);
}

function stepRow({ id, text, status, note }: Record<string, unknown>): string {
  return words([MARKS.get(status) ?? "○", id, words([text, note], ": ")], " ");
}

function words(parts: unknown[], separator: string): string {
  return parts.filter((part) => part && (typeof part === "string" || typeof part === "number")).join(separator);
}
