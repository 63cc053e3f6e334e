// Reads ralph's prd.json and Taskmaster's tasks.json.
import { isObject } from "../../../base/json.ts";
import { type FoundTask, isOpen } from "./task.ts";

type Entry = Record<string, unknown>;

/** A string, and the plain value that follows it if it is a key. */
const STRING_AND_VALUE = /("(?:[^"\\]|\\.)*")(?:(\s*:\s*)("(?:[^"\\]|\\.)*"|true|false|null))?/g;
const FINISHED = /^(?:true|done|completed?|cancell?ed)$/i;

/** No tasks if the text is JSON of another kind. Throws if it is no JSON. `chosen` is a tag to keep to. */
export function jsonTasks(file: string, chosen?: string): { tasks: FoundTask[]; tag?: string } {
  const json = file.replace(/^\ufeff/, " ");
  // An error has to give its position in the text as written.
  JSON.parse(json);
  // JSON.parse gives no positions, so each status gets a field beside it that says where it is.
  const data: unknown = JSON.parse(
    json.replace(STRING_AND_VALUE, (whole, key: string, colon: string, mark: string | undefined, at: number) =>
      mark && /^"(?:passes|status)"$/.test(key)
        ? `"@${key.slice(1)}:${JSON.stringify({ mark, at: at + key.length + colon.length })},${whole}`
        : whole,
    ),
  );
  if (!isObject(data)) return { tasks: [] };
  if (data.userStories) return { tasks: stories(entries(data.userStories)) };
  if (data.tasks) return { tasks: taskmasterTasks(entries(data.tasks)) };
  const tags = Object.entries(data).map(([tag, value]) => ({
    tag,
    tasks: taskmasterTasks(entries(isObject(value) && value.tasks)),
  }));
  if (chosen !== undefined) return tags.find(({ tag }) => tag === chosen) ?? { tasks: [] };
  const open = tags.filter(({ tasks }) => tasks.some(isOpen));
  return open.find(({ tag }) => tag === "master") ?? open[0] ?? tags[0] ?? { tasks: [] };
}

function stories(all: Entry[]): FoundTask[] {
  const rank = ({ priority }: Entry): number => Number.parseFloat(wordsOf(priority) || "1e9");
  return all
    .toSorted((a, b) => rank(a) - rank(b))
    .map((story) => ({
      ...taskOf(story, wordsOf(story.id), "passes", "true"),
      details: labelled({ "": story.description, "Acceptance criteria": story.acceptanceCriteria, Notes: story.notes }),
    }));
}

function taskmasterTasks(all: Entry[], parent?: FoundTask): FoundTask[] {
  return afterDependencies(all, parent?.id).flatMap((entry) => {
    const own = labelled({ "": entry.description, Details: entry.details, Tests: entry.testStrategy });
    const task = {
      ...taskOf(entry, [parent?.id, wordsOf(entry.id)].filter(Boolean).join("."), "status", '"done"'),
      heading: parent?.text ?? "",
      details: [own, parent?.details && `Of the whole of task ${parent.id}:\n${parent.details}`]
        .filter(Boolean)
        .join("\n"),
      optional: entry.status === "deferred" || !!parent?.optional,
    };
    const inner = wordsOf(entry.status).startsWith("cancel") ? [] : taskmasterTasks(entries(entry.subtasks), task);
    return [{ ...task, isParent: inner.length > 0 }, ...inner];
  });
}

/** The file's order, except that a task comes after those that it depends on. A subtask is `2` or `5.2` to its siblings. */
function afterDependencies(all: Entry[], parentId?: string): Entry[] {
  const byId = new Map(all.map((entry) => [wordsOf(entry.id), entry]));
  const seen = new Set<Entry>();
  const place = (entry: Entry | undefined): Entry[] => {
    if (!entry || seen.has(entry)) return [];
    seen.add(entry);
    const needed = [entry.dependencies].flat().map((id) => byId.get(wordsOf(id).replace(`${parentId}.`, "")));
    return [...needed.flatMap(place), entry];
  };
  return all.flatMap(place);
}

function taskOf(entry: Entry, id: string, field: string, tick: string): FoundTask {
  const title = wordsOf(entry.title) || wordsOf(entry.description);
  const status = entry[`@${field}`] as { mark: string; at: number } | undefined;
  const task = { id, title, text: `${id} ${title}`.trim(), heading: "", details: "", optional: false, isParent: false };
  const done = FINISHED.test(wordsOf(entry[field]));
  return { ...task, done, mark: status?.mark ?? "", box: status && { at: status.at, tick } };
}

function entries(value: unknown): Entry[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

function wordsOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => `\n- ${wordsOf(item)}`).join("");
  return typeof value === "string" || typeof value === "number" || value === true ? String(value).trim() : "";
}

function labelled(fields: Entry): string {
  return Object.entries(fields)
    .flatMap(([label, value]) => (wordsOf(value) ? `${label && `${label}: `}${wordsOf(value)}` : []))
    .join("\n");
}
