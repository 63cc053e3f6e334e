import { contentText } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isObject } from "../../../base/json.ts";
import { isBriefing } from "./prompts.ts";
import { type Quote, quote } from "../user-words.ts";

const MOST_REPORTS = 3;

/** The last reply on the branch and the prompt that it answers, to which an objective such as "do that" refers. */
export function lastExchange(branch: readonly SessionEntry[], objective: string): Quote[] {
  const said = branch.flatMap((entry) => {
    if (entry.type !== "message" || (entry.message.role !== "user" && entry.message.role !== "assistant")) return [];
    const text = contentText(entry.message.content).trim();
    return text ? [{ byUser: entry.message.role === "user", text }] : [];
  });
  const replyAt = said.findLastIndex(({ byUser }) => !byUser);
  const prompt = said.slice(0, Math.max(0, replyAt)).findLast(({ byUser }) => byUser);
  const reply = said[replyAt];
  return [
    ...(prompt && !isBriefing(prompt.text) ? [quote("prompt", prompt.text)] : []),
    ...(reply ? [quote("reply", reply.text)] : []),
    ...lastReports(branch, objective).map((report) => quote("report", report)),
    ...said.slice(replyAt + 1).flatMap(({ text }) => (isBriefing(text) ? [] : [quote("message", text)])),
  ];
}

/** The oracle's reports since the user's last prompt, or else its latest if the objective speaks of one. */
function lastReports(branch: readonly SessionEntry[], objective: string): string[] {
  const reportsIn = (entries: readonly SessionEntry[]): string[] =>
    entries.flatMap((entry) => {
      if (!("customType" in entry) || entry.customType !== "sidekicks:oracle") return [];
      const report = entry.type === "custom" ? entry.data : entry.details;
      return isObject(report) && typeof report.answer === "string" ? report.answer : [];
    });
  const promptAt = branch.findLastIndex((entry) => entry.type === "message" && entry.message.role === "user");
  const recent = [...new Set(reportsIn(branch.slice(promptAt + 1)))].slice(-MOST_REPORTS);
  return recent.length === 0 && /oracle|finding|review/i.test(objective) ? reportsIn(branch).slice(-1) : recent;
}
