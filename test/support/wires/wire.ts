export interface WireMessage {
  role: "system" | "user" | "assistant" | "tool";
  text: string;
  /** The names of the tools that an assistant message calls. */
  calls: string[];
}

export interface Wire {
  api: string;
  path: string;
  parse(body): { system: string; tools: string[]; messages: WireMessage[] };
  /** The parts of a request in the order in which a provider caches them. */
  transcript(body): unknown[];
  /** Why a template that demands alternating turns would reject the request. Only some APIs can meet one. */
  misorder?(body): string | undefined;
  writer(write: (data: string) => void): {
    start(): void;
    thinking(text: string): void;
    text(text: string): void;
    call(id: string, name: string, json: string): void;
    finish(stop: "stop" | "tools" | "length" | "error", usage: { input: number; output: number }): void;
  };
}

export function sse(data) {
  return `${data.type ? `event: ${data.type}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
}

export function textOf(content) {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
}
