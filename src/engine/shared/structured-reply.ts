// The one reading of a reply in which a model was asked for a JSON object.
import { isDeepStrictEqual } from "node:util";

export type StructuredReply<T> =
  /** The model plainly gives this as its own answer. */
  | { kind: "plain"; value: T }
  /** Answers that disagree, or one that the model may only be quoting or takes back. In the reply's order. */
  | { kind: "doubtful"; values: T[] }
  | { kind: "none" };

/** `fields` is absent from an object that is cut off, malformed, or gives one key twice. */
interface Found {
  source: string;
  fields: Record<string, unknown> | undefined;
  before: string;
}

const LANDMARK =
  /(?<opens><(?:think|thinking|thought|reasoning)>|\[THINK\])|(?<closes><\/(?:think|thinking|thought|reasoning)>|\[\/THINK\])|\{(?=\s*(?:"[^"\n]*"|'[^'\n]*'|\w+)\s*:)/gi;
const TOKEN = /"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|\/\/.*|\s+|[\w.+-]+|[^]/y;
const PYTHON_WORDS = new Map([
  ["True", "true"],
  ["False", "false"],
  ["None", "null"],
]);
const QUOTING =
  /\b(?:says?|said|states?|contains?|holds?|reads|tells?|told|asks|instructs?|claims?|quot\w+|example|template|draft|according to|(?:in|from) \S+\.\w+)\b/i;
const RETRACTING = /\b(?:but|however|although|actually|wait|except|unless|not|cannot|wrong|missing)\b|n't\b/i;

/**
 * `accept` turns an object into an answer, or returns nothing for one of another shape. Thinking tags, code fences, a
 * lead-in, a closing sentence and JavaScript's looser syntax are all disregarded. `sources` are texts that the model
 * has read: an object copied from one of them is doubtful.
 */
export function readStructuredReply<T>(
  text: string,
  accept: (fields: Record<string, unknown>) => T | undefined,
  sources: readonly string[] = [],
): StructuredReply<T> {
  const { objects, rest } = findObjects(text);
  const answers = objects.flatMap(({ source, fields, before }, index) => {
    const value = fields && accept(fields);
    if (value === undefined) return [];
    const copied = sources.some((read) => withoutSpace(read).includes(withoutSpace(source)));
    return { value, plain: !copied && standsAlone(before, objects[index + 1]?.before ?? rest) };
  });
  const [first] = answers;
  if (!first) return { kind: "none" };
  // An object that could not be read, yet has one of the answer's keys, may be a second answer.
  const keys = objects.flatMap(({ fields }) => (fields && accept(fields) !== undefined ? Object.keys(fields) : []));
  const attempts = objects.filter(({ source, fields }) =>
    keys.some((key) => (fields ? Object.hasOwn(fields, key) : source.includes(key))),
  );
  const agreed = answers.every(({ value, plain }) => plain && isDeepStrictEqual(value, first.value));
  return agreed && attempts.length <= answers.length
    ? { kind: "plain", value: first.value }
    : { kind: "doubtful", values: answers.map(({ value }) => value) };
}

/** The outermost objects outside the model's thinking, each with the prose before it, and the prose after the last. */
function findObjects(text: string): { objects: Found[]; rest: string } {
  const landmarks = new RegExp(LANDMARK);
  let objects: Found[] = [];
  let prose = "";
  let proseStart = 0;
  let thinking = false;
  for (let match; (match = landmarks.exec(text)); proseStart = landmarks.lastIndex) {
    if (!thinking) prose += text.slice(proseStart, match.index);
    if (match.groups?.opens) thinking = true;
    else if (match.groups?.closes) {
      // Some chat templates write the opening tag themselves, so all of the reply up to here was thinking.
      if (!thinking) [objects, prose] = [[], ""];
      thinking = false;
    } else if (!thinking) {
      const found = readObject(text, match.index);
      objects.push({ ...found, before: prose });
      prose = "";
      landmarks.lastIndex = match.index + found.source.length;
    }
  }
  return { objects, rest: thinking ? prose : prose + text.slice(proseStart) };
}

function readObject(text: string, start: number): Omit<Found, "before"> {
  const tokens = new RegExp(TOKEN);
  tokens.lastIndex = start;
  const json: string[] = [];
  let depth = 0;
  let keys = 0;
  for (let token; (token = tokens.exec(text)?.[0]);) {
    if (/^(?:\s|\/\/)/.test(token)) continue;
    if (token === "{") depth++;
    if (token === ":" && depth === 1) keys++;
    if (token === ":") json.push(json.pop()?.replace(/^\w+$/, '"$&"') ?? "");
    if ((token === "}" || token === "]") && json.at(-1) === ",") json.pop();
    json.push(/^["']./s.test(token) ? strictString(token) : (PYTHON_WORDS.get(token) ?? token));
    if (token !== "}" || --depth > 0) continue;
    const fields = parse(json.join(" "));
    const source = text.slice(start, tokens.lastIndex);
    return { source, fields: fields && Object.keys(fields).length === keys ? fields : undefined };
  }
  return { source: text.slice(start), fields: undefined };
}

/** Mends single quotes, raw line breaks, and a backslash that escapes nothing, as in a Windows path. */
function strictString(quoted: string): string {
  const body = quoted
    .slice(1, -1)
    .replace(/(\\["\\/bfnrt]|\\u[\da-fA-F]{4})|\\'|["\\\p{Cc}]/gu, (part, valid?: string) =>
      part === "\\'" ? "'" : (valid ?? JSON.stringify(part).slice(1, -1)),
    );
  return `"${body}"`;
}

function parse(json: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(json) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

/** Whether the prose around an object presents it as the answer, and not as part of a sentence about something else. */
function standsAlone(before: string, after: string): boolean {
  const lead = before
    .slice(-1000)
    .replace(/(?:`+\w*|<\w+>|[\s*])+$/, (wrapping) => (wrapping.includes("\n") ? "\n" : ""));
  const closing = after.replace(/^(?:<\/\w+>|[\s`*.])+/, "");
  const leadSentence =
    lead
      .trim()
      .split(/\n|(?<=[.!?])\s/)
      .at(-1) ?? "";
  const introduced = /(?:^|[\n:.!]|\b(?:verdict|answer|result) is)$/i.test(lead);
  const continued = /^[\p{Ll},;"')]/u.test(closing);
  return (
    introduced &&
    !continued &&
    ![QUOTING, RETRACTING].some((words) => words.test(closing)) &&
    !QUOTING.test(leadSentence)
  );
}

function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}
