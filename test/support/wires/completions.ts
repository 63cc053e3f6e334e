// The openai-completions wire format.
import { sse, textOf, type Wire } from "./wire.ts";

export const completions: Wire = {
  api: "openai-completions",
  path: "/chat/completions",
  parse: (body) => {
    const messages = body.messages.map((message) => ({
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
  writer: (write) => {
    const chunk = (delta, rest = {}) => write(sse({ id: "scripted", choices: [{ index: 0, delta, ...rest }] }));
    const bill = ({ input, output }) =>
      write(sse({ choices: [], usage: { prompt_tokens: input, completion_tokens: output } }));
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
