// llama.cpp's server, behind a relay that passes every byte on unchanged and keeps a record.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage, request as forward, type Server, type ServerResponse } from "node:http";
import { availableParallelism } from "node:os";
import { buffer } from "node:stream/consumers";
import { until } from "../support/until.ts";
import { serverProgram } from "./set-up.ts";
import type { Exchange } from "./target.ts";

/** More than SmolLM2 was trained on, so that Pi's defaults leave room. The flows stay well below either. */
export const CONTEXT_WINDOW = 32_768;

export async function startLlama(modelFile: string, template: string) {
  const port = await freePort();
  const options = {
    model: modelFile,
    host: "127.0.0.1",
    port,
    parallel: 1,
    threads: process.env.LLAMA_ARG_THREADS ?? Math.min(8, availableParallelism()),
    "ctx-size": CONTEXT_WINDOW,
    "override-kv": `llama.context_length=int:${CONTEXT_WINDOW}`,
    "chat-template": template,
    // conda-forge builds for any x86-64, where the default 16-bit attention writes several times more slowly.
    "flash-attn": "off",
    "cache-type-k": "q8_0",
    "cache-type-v": "f32",
  };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  const child = spawn(serverProgram(), ["--offline", "--no-webui", "--no-warmup", "--jinja", ...args]);
  await once(child, "spawn").catch(({ path, code }) => {
    throw new Error(
      `Cannot start ${path} (${code}). Set LLAMA_SERVER to the path of a llama-server program, or unset it.`,
    );
  });
  process.once("exit", () => child.kill("SIGKILL"));
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log = (log + text).slice(-2000)));
  const url = `http://127.0.0.1:${port}`;
  const isUp = async () => {
    if (child.exitCode !== null) throw new Error(`llama-server exited:\n${log}`);
    return (await fetch(`${url}/health`).catch(() => undefined))?.ok;
  };
  await until(isUp, () => `llama-server:\n${log}`, 300_000);

  const exchanges: Exchange[] = [];
  async function passOn(incoming: IncomingMessage, outgoing: ServerResponse) {
    const raw = await buffer(incoming).catch(() => undefined);
    if (!raw) return;
    const request = JSON.parse(raw.toString());
    const exchange: Exchange = { model: request.model, request };
    exchanges.push(exchange);
    const upstream = forward(url + incoming.url, { method: "POST", headers: incoming.headers, agent: false });
    upstream.on("response", (response) => {
      const chunks: Buffer[] = [];
      outgoing.writeHead(response.statusCode!, response.headers);
      response.on("data", (chunk) => chunks.push(chunk));
      // Pi may hang up once it has the last event, before the response has ended.
      response.on("close", () =>
        Object.assign(exchange, readReply(response.statusCode!, Buffer.concat(chunks).toString())),
      );
      response.pipe(outgoing);
    });
    upstream.on("error", ({ message }) => {
      if (!outgoing.destroyed) exchange.rejection = message;
      outgoing.destroy();
    });
    outgoing.on("close", () => upstream.destroy());
    upstream.end(raw);
  }
  const relay = createServer((incoming, outgoing) => void passOn(incoming, outgoing));
  return {
    url: `http://127.0.0.1:${await listen(relay)}/v1`,
    exchanges,
    /** Whether the template takes messages in these roles. */
    async accepts(roles: string[]) {
      const body = JSON.stringify({ messages: roles.map((role) => ({ role, content: "Hello." })) });
      return (await fetch(`${url}/apply-template`, { method: "POST", body })).ok;
    },
    async close() {
      relay.closeAllConnections();
      relay.close();
      if (child.kill("SIGKILL")) await once(child, "close");
    },
  };
}

function readReply(status: number, body: string): Partial<Exchange> {
  if (status !== 200) return { rejection: `HTTP ${status}: ${body}` };
  const events = [...body.matchAll(/^data: (\{.*)\n/gm)].map(([, json]) => JSON.parse(json));
  const reply = events.map(({ choices, error }) => {
    const { content, tool_calls: calls = [] } = choices?.[0]?.delta ?? {};
    const pieces = calls.map(({ function: { name, arguments: args = "" } }) => (name ? `\n→ ${name} ` : "") + args);
    return error ? `\n[The server failed: ${error.message}]` : (content ?? "") + pieces.join("");
  });
  const { cache_n, prompt_n, predicted_n } = events.findLast(({ timings }) => timings)?.timings ?? {};
  const tokens = prompt_n === undefined ? undefined : { cached: cache_n, fresh: prompt_n, output: predicted_n };
  return { reply: reply.join("").trim(), tokens };
}

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as { port: number }).port;
}

async function freePort() {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}
