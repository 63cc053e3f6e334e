// A rough reading of a shell command, for the progress of a goal. Nothing that must be safe may rest on it.

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'[^']*'`;
const PIPELINES = new RegExp(String.raw`(?:${QUOTED}|(?<!\|)\|(?!\|)|[^;&|\n])+`, "gs");
const STAGES = new RegExp(`(?:${QUOTED}|[^|])+`, "gs");
const COMMENTS = new RegExp(String.raw`(${QUOTED})|(?<!\S)#.*`, "g");
const SUBSTITUTIONS = /\$\(([^()]*)\)|`([^`]*)`/g;
const HARMLESS_REDIRECTS = /\d?>&\d|[\d&]?>\s*\/dev\/null/g;
const KEYWORDS = /^(?:[\s(){}!]|(?:do|done|if|then|else|fi|while|until)\b)+/;

/** These look, print or wait. */
const LOOKS =
  /^(?:(?::|\[+|cat|curl|cut|date|df|diff|du|echo|expr|find|grep|head|jq|ls|nl|pgrep|printf|ps|pwd|rg|sed -n|seq|sleep|sort|stat|tail|test|tr|true|uniq|wc|which|git (?:diff|log|show|status))(?:\s|$)|$)/;
/** What makes one of them act after all. */
const ACTS = />|^curl\b.* (?:-\w*[doOFTX]|--(?:data|form|json|output|request))|^find\b.* -(?:delete|exec)/s;
/** These do nothing themselves, but choose what the rest works on. */
const CHOOSES = /^(?:(?:cd|for)\s|\w+=\S*$)/;
/** These succeed just as well when they do nothing, so only a change of the files speaks for them. */
const MAY_BE_EMPTY = /^(?:touch|git (?:add|commit)|(?:python[\d.]*|node|perl|ruby|(?:ba|z)?sh) -[cep])\s/;

export interface Action {
  /** The command without its comments, and without the parts that only look, print or wait. */
  text: string;
  /** Whether its success shows that something was done. */
  successCounts: boolean;
}

/** What a command does. Nothing if it plainly changes nothing, so that a log which grows meanwhile is not its work. */
export function actionOf(command: string): Action | undefined {
  const plain = command.replace(COMMENTS, "$1").replace(HARMLESS_REDIRECTS, "");
  const substituted = [...plain.matchAll(SUBSTITUTIONS)].map((match) => match[1] ?? match[2]);
  const pipelines = [plain.replace(SUBSTITUTIONS, "_"), ...substituted].join("\n").match(PIPELINES) ?? [];
  const kept = pipelines.flatMap((pipeline) => {
    const stages = (pipeline.match(STAGES) ?? []).map((stage) => stage.replace(KEYWORDS, "").trim());
    // What is piped into an action belongs to it. What trims its output does not.
    return stages.slice(0, stages.findLastIndex((stage) => !onlyLooks(stage)) + 1);
  });
  const acting = kept.filter((stage) => !onlyLooks(stage) && !CHOOSES.test(stage));
  if (acting.length === 0) return undefined;
  // A substitution that only looks may still choose what an action works on.
  const text = [...kept, ...substituted].join("\n");
  return { text, successCounts: acting.some((stage) => !MAY_BE_EMPTY.test(stage)) };
}

function onlyLooks(stage: string): boolean {
  return LOOKS.test(stage) && !ACTS.test(stage.replace(new RegExp(QUOTED, "gs"), "_"));
}
