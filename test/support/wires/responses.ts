// The openai-responses wire format.
import { sse, textOf, type Wire } from "./wire.ts";

let itemIds = 0;

export const responses: Wire = {
  api: "openai-responses",
  path: "/responses",
  parse: (body) => {
    const messages = body.input.flatMap((item) => {
      if (item.type === "reasoning") return [];
      if (item.type?.endsWith("_call")) return [{ role: "assistant", text: "", calls: [item.name] }];
      if (item.type?.endsWith("_call_output")) return [{ role: "tool", text: textOf(item.output), calls: [] }];
      return [{ role: item.role === "developer" ? "system" : item.role, text: textOf(item.content), calls: [] }];
    });
    return {
      system: body.instructions ?? (messages[0]?.role === "system" ? messages.shift().text : ""),
      tools: (body.tools ?? []).map(({ name }) => name),
      messages,
    };
  },
  transcript: (body) => [body.tools ?? [], body.instructions ?? "", ...body.input],
  writer: (write) => {
    const output: any[] = [];
    const emit = (type, rest) => write(sse({ type: `response.${type}`, output_index: output.length - 1, ...rest }));
    const closeItem = () => output.length > 0 && emit("output_item.done", { item: output.at(-1) });
    const openItem = (item, blank) => {
      closeItem();
      output.push({ id: `${item.type === "function_call" ? "fc" : "msg"}_${++itemIds}`, ...item });
      emit("output_item.added", { item: { ...output.at(-1), ...blank } });
    };
    return {
      start: () => emit("created", { response: { id: "scripted" } }),
      thinking: (text) => openItem({ type: "reasoning", summary: [{ type: "summary_text", text }] }, { summary: [] }),
      text: (delta) => {
        if (output.at(-1)?.type !== "message") {
          openItem(
            { type: "message", role: "assistant", content: [{ type: "output_text", text: "" }] },
            { content: [] },
          );
          emit("content_part.added", { content_index: 0, part: { type: "output_text", text: "" } });
        }
        output.at(-1).content[0].text += delta;
        emit("output_text.delta", { content_index: 0, delta });
      },
      call: (id, name, json) => {
        openItem({ type: "function_call", call_id: id, name, arguments: json }, { arguments: "" });
        emit("function_call_arguments.delta", { delta: json });
      },
      finish: (stop, { input, output: written }) => {
        closeItem();
        const reason = { length: "max_output_tokens", error: "content_filter" }[stop];
        const status = reason ? "incomplete" : "completed";
        const usage = { input_tokens: input, output_tokens: written, total_tokens: input + written };
        emit(status, { response: { id: "scripted", status, incomplete_details: { reason }, output, usage } });
      },
    };
  },
};
