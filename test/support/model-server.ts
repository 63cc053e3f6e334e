// A scripted model on loopback. It records every request, and keeps its own bill.
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { zstdDecompressSync } from "node:zlib";
import { WIRES } from "./wires/index.ts";
import type { WireMessage } from "./wires/wire.ts";

export interface ModelRequest {
  model: string;
  headers: IncomingHttpHeaders;
  body: any;
  /** The body as sent. */
  raw: string;
  system: string;
  tools: string[];
  messages: WireMessage[];
  last: WireMessage;
  /** Tools, system prompt and messages, each as JSON, in cache order. */
  transcript: string[];
  /** Why a template that demands alternating turns would reject it. */
  misorder: string | undefined;
  /** Whether Pi hung up before the reply ended. */
  aborted: boolean;
  /** The tokens billed, once the reply has ended. */
  billed?: { input: number; output: number };
}

export interface Reply {
  text?: string;
  thinking?: string;
  tools?: { name: string; args: unknown }[];
  /** By default a token for every four bytes. */
  usage?: { input: number; output: number };
  /** "error" fails the response after it is billed. */
  stop?: "length" | "error";
  /** Answers with this HTTP status, and `text` as the error's message. */
  status?: number;
  /** With `status`, the whole body in place of `text`. A string is sent as it is. See provider-errors.ts. */
  body?: string | object;
  headers?: Record<string, string>;
  /** Streams the text, and ends only when this settles. Pass `forever` to hang. */
  until?: Promise<unknown>;
  /** Streams the text word by word. */
  wordMs?: number;
  fault?: "cut" | "malformed";
}

export type Script = (request: ModelRequest) => Reply | string | Promise<Reply | string>;

export const forever = new Promise<never>(() => {});

export function call(name: string, args: unknown = {}): Reply {
  return { tools: [{ name, args }] };
}

/** Answers with each reply in turn, and then with the last one. */
export function inTurn(...replies: (Reply | string | Script)[]): Script {
  let next = 0;
  return (request) => {
    const reply = replies[Math.min(next++, replies.length - 1)];
    return typeof reply === "function" ? reply(request) : reply;
  };
}

/** Gives each model its own script. Any other model says "ok". */
export function byModel(scripts: Record<string, Script>): Script {
  return (request) => scripts[request.model]?.(request) ?? "ok";
}

/** Whether `later` begins with all of `earlier`, so that a prompt cache serves it. */
export function extendsRequest(earlier: ModelRequest, later: ModelRequest) {
  return earlier.transcript.every((part, index) => part === later.transcript[index]);
}

export async function startModelServer(script: Script = () => "ok") {
  const requests: ModelRequest[] = [];
  let callIds = 0;

  async function respond(incoming, response) {
    const bytes = await buffer(incoming);
    const raw = String(incoming.headers["content-encoding"] === "zstd" ? zstdDecompressSync(bytes) : bytes);
    const wire = WIRES.find(({ path }) => incoming.url.split("?")[0].endsWith(path))!;
    const body = JSON.parse(raw);
    const parsed = wire.parse(body);
    const request: ModelRequest = {
      ...parsed,
      model: body.model,
      headers: incoming.headers,
      body,
      raw,
      last: parsed.messages.at(-1)!,
      transcript: wire.transcript(body).map((part) => JSON.stringify(part)),
      misorder: wire.misorder?.(body),
      aborted: false,
    };
    requests.push(request);
    response.on("close", () => (request.aborted = !response.writableEnded));

    const answer = await api.script(request);
    const reply: Reply = typeof answer === "string" ? { text: answer } : answer;
    if (reply.status) {
      const error = reply.body ?? { error: { message: reply.text ?? `scripted ${reply.status}` } };
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      return response.end(typeof error === "string" ? error : JSON.stringify(error));
    }
    response.writeHead(200, { "content-type": "text/event-stream", ...reply.headers });
    if (reply.fault === "malformed") return response.end("event: message_start\ndata: {not json\n\n");
    const writer = wire.writer((data) => response.write(data));
    writer.start();
    if (reply.thinking) writer.thinking(reply.thinking);
    for (const piece of reply.text ? (reply.wordMs ? reply.text.split(/(?<= )/) : [reply.text]) : []) {
      writer.text(piece);
      if (reply.wordMs) await sleep(reply.wordMs);
    }
    await reply.until;
    if (request.aborted || reply.fault === "cut") return response.end();
    for (const { name, args } of reply.tools ?? []) writer.call(`call_${++callIds}`, name, JSON.stringify(args));
    request.billed = reply.usage ?? {
      input: Math.ceil(Buffer.byteLength(raw) / 4),
      output: Math.ceil(JSON.stringify([reply.text, reply.tools]).length / 4),
    };
    writer.finish(reply.stop ?? (reply.tools ? "tools" : "stop"), request.billed);
    return response.end();
  }

  const server = createServer((incoming, response) => {
    respond(incoming, response).catch((error) => {
      if (!incoming.complete) return;
      console.error("The model script threw:", error);
      response.destroy();
    });
  });
  server.on("upgrade", (_incoming, socket) => {
    api.webSockets++;
    socket.end("HTTP/1.1 426 Upgrade Required\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const api = {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
    /** Replace it to change the model's behaviour in the middle of a test. */
    script,
    requests,
    /** How many WebSockets were asked for. Each is refused, and Pi falls back to SSE. */
    webSockets: 0,
    to: (model: string) => requests.filter((request) => request.model === model),
    close: () => {
      server.closeAllConnections();
      server.close();
    },
  };
  return api;
}
