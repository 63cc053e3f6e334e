// Session entries without their place in a tree.
import { noUsage } from "../../../src/base/usage.ts";

const message = (role, fields) => ({ type: "message", message: { role, timestamp: 0, ...fields } });

export const custom = (customType, data?) => ({ type: "custom", customType, data });
export const note = (content = "note") => ({ type: "custom_message", customType: "other", content, display: true });
export const user = (text) => message("user", { content: [{ type: "text", text }] });
export const tokens = (totalTokens) => ({ ...noUsage(), totalTokens });
export const toolResult = (spent = 0) => message("toolResult", { content: [], usage: tokens(spent) });
export const answer = (stopReason = "stop", spent = 0, model = "main") =>
  message("assistant", { content: [], stopReason, provider: "scripted", model, usage: tokens(spent) });
export const question = (text, policy = "qq") => [
  custom(policy, { question: text }),
  user(`${policy}: ${text}\n\n(A note on tools.)`),
];

/** One branch. Ids count from "0". */
export const chain = (...parts): any[] =>
  parts.flat().map((entry, index) => ({ ...entry, id: `${index}`, parentId: index > 0 ? `${index - 1}` : null }));
