// The openai-completions wire format.
import { NO_REPLY } from "../../../src/host/provider/message-order.ts";
import { sse, textOf, type Wire } from "./wire.ts";

/** Pi moves a tool's image into a user message of its own, which a strict template rejects without the suite too. */
const holdsToolImage = ({ content }) => textOf(content).startsWith("Attached image(s) from tool result");

/** Undoes the suite's ordering, so that a script sees each note by itself. `body` and `transcript` show what was sent. */
function unordered(message) {
  if (message.role === "assistant" && message.content === NO_REPLY) return [];
  if (message.role !== "user" || typeof message.content === "string") return [message];
  const texts = [""];
  for (const [index, { text = "" }] of message.content.entries()) {
    if (index > 0 && text.startsWith("\n\n")) texts.push(text.slice(2));
    else texts[texts.length - 1] += text;
  }
  return texts.map((content) => ({ role: "user", content }));
}

export const completions: Wire = {
  api: "openai-completions",
  path: "/chat/completions",
  parse: (body) => {
    const messages = body.messages.flatMap(unordered).map((message) => ({
      role: message.role === "developer" ? "system" : message.role,
      text: textOf(message.content),
      calls: (message.tool_calls ?? []).map((call) => call.function.name),
    }));
    return {
      system: messages[0]?.role === "system" ? messages.shift().text : "",
      tools: (body.tools ?? []).map((tool) => tool.function.name),
      messages,
    };
  },
  transcript: (body) => [body.tools ?? [], ...body.messages],
  misorder: ({ messages }) => {
    const turns = messages.filter(
      (message) =>
        (message.role === "user" && !holdsToolImage(message)) || (message.role === "assistant" && !message.tool_calls),
    );
    const wrong = turns.find(({ role }, index) => role !== (index % 2 === 0 ? "user" : "assistant"));
    return wrong && `It is not the ${wrong.role}'s turn at: ${textOf(wrong.content).slice(0, 80)}`;
  },
  writer: (write) => {
    const chunk = (delta, rest = {}) => write(sse({ id: "scripted", choices: [{ index: 0, delta, ...rest }] }));
    const bill = ({ input, output, cached = 0 }) => {
      const usage = {
        prompt_tokens: input,
        completion_tokens: output,
        prompt_tokens_details: { cached_tokens: cached },
      };
      write(sse({ choices: [], usage }));
    };
    let calls = 0;
    return {
      start: () => chunk({ role: "assistant" }),
      thinking: (text) => chunk({ reasoning_content: text }),
      text: (text) => chunk({ content: text }),
      call: (id, name, json) =>
        chunk({ tool_calls: [{ index: calls++, id, type: "function", function: { name, arguments: json } }] }),
      finish: (stop, usage) => {
        chunk(
          {},
          { finish_reason: { stop: "stop", tools: "tool_calls", length: "length", error: "content_filter" }[stop] },
        );
        bill(usage);
        write("data: [DONE]\n\n");
      },
    };
  },
};
