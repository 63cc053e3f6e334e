// The anthropic-messages wire format.
import { sse, textOf, type Wire } from "./wire.ts";

/** Cache marks move to the end of each request, and are no part of what is cached. */
const unmarked = (value) =>
  JSON.parse(JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner)));
const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);

export const anthropic: Wire = {
  api: "anthropic-messages",
  path: "/v1/messages",
  parse: (body) => ({
    system: textOf(body.system),
    tools: (body.tools ?? []).map(({ name }) => name),
    messages: body.messages.flatMap((message) => {
      const blocks = blocksOf(message);
      const results = blocks.filter(({ type }) => type === "tool_result");
      const calls = blocks.filter(({ type }) => type === "tool_use").map(({ name }) => name);
      return [
        ...results.map(({ content }) => ({ role: "tool", text: textOf(content), calls: [] })),
        ...(results.length < blocks.length ? [{ role: message.role, text: textOf(blocks), calls }] : []),
      ];
    }),
  }),
  transcript: (body) =>
    unmarked([
      body.tools ?? [],
      body.system ?? [],
      ...body.messages.flatMap((message) => blocksOf(message).map((block) => [message.role, block])),
    ]),
  writer: (write) => {
    let index = -1;
    let open;
    const closeBlock = () => open && write(sse({ type: "content_block_stop", index }));
    const add = (block, delta) => {
      if (open !== block.type || block.type === "tool_use") {
        closeBlock();
        open = block.type;
        write(sse({ type: "content_block_start", index: ++index, content_block: block }));
      }
      write(sse({ type: "content_block_delta", index, delta }));
    };
    const reasons = { stop: "end_turn", tools: "tool_use", length: "max_tokens", error: "refusal" };
    return {
      start: () =>
        write(sse({ type: "message_start", message: { id: "scripted", role: "assistant", content: [], usage: {} } })),
      thinking: (thinking) => {
        add({ type: "thinking", thinking: "" }, { type: "thinking_delta", thinking });
        add({ type: "thinking" }, { type: "signature_delta", signature: "signed" });
      },
      text: (text) => add({ type: "text", text: "" }, { type: "text_delta", text }),
      call: (id, name, json) =>
        add({ type: "tool_use", id, name, input: {} }, { type: "input_json_delta", partial_json: json }),
      finish: (stop, { input, output }) => {
        closeBlock();
        const usage = { input_tokens: input, output_tokens: output };
        write(sse({ type: "message_delta", delta: { stop_reason: reasons[stop] }, usage }));
        write(sse({ type: "message_stop" }));
      },
    };
  },
};
