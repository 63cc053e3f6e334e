import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { call, inTurn } from "../../support/model-server.ts";
import { manySkills, offered, status } from "./fixtures.ts";

/** Each axis is a topic, and the last is the text's length, so that no two texts are quite alike. */
const TOPICS = [/pdf|paperwork|表格/i, /sql|database/i, /docker/i, /release/i, /chore/i];

/** An OpenAI-compatible endpoint. `mode` and `shift` stand for a server that fails, and for another model. */
async function useEmbeddings() {
  const api = {
    url: "",
    mode: "answer",
    shift: 0,
    calls: [] as any[],
    texts: () => api.calls.flatMap(({ input }) => input),
  };
  const respond = async (request, response) => {
    const body: any = await json(request);
    api.calls.push({ ...body, path: request.url, key: request.headers.authorization });
    if (api.mode === "hang") return;
    if (api.mode === "refuse") return void response.writeHead(404).end('{"error": {"message": "no such model"}}');
    const isOver = {
      "take ten": body.input.length > 10,
      "take short texts": body.input.some((text) => text.length > 600),
      "refuse skills": body.input.some((text) => text.includes("chore")),
    };
    if (isOver[api.mode]) return void response.writeHead(400).end('{"error": {"message": "input is invalid"}}');
    const data = body.input.map((text, index) => {
      const axes = [...TOPICS.map((topic) => Number(topic.test(text))), 0.3 + text.length / 2000];
      return { index, embedding: [...axes.slice(api.shift), ...axes.slice(0, api.shift)] };
    });
    response.end(
      JSON.stringify({ data: api.mode === "garble" ? [{}] : data.reverse(), usage: { prompt_tokens: data.length } }),
    );
  };
  const server = createServer((request, response) => void respond(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  api.url = `http://127.0.0.1:${(server.address() as any).port}/v1`;
  return api;
}

async function useMeaning(mode = "answer", skills = manySkills(40)) {
  const api = Object.assign(await useEmbeddings(), { mode });
  const started = await usePi({
    skills,
    settings: { scout: { embeddingModel: "local/org/tiny" } },
    extensions: [(pi) => pi.registerProvider("local", { baseUrl: api.url, apiKey: "KEY" })],
  });
  return { ...started, api };
}

async function indexed(pi, api, texts: number) {
  await expect.poll(() => api.texts().length).toBeGreaterThanOrEqual(texts);
  await expect
    .poll(async () => (await pi.submit("/scout"), pi.notices.at(-1)))
    .toContain("Embeddings: local/org/tiny\n");
}

test("a skill is found by meaning, with Pi's credentials, and the tokens are counted", async () => {
  const { pi, server, api } = await useMeaning();
  await indexed(pi, api, 56);
  expect(api.calls.map(({ input }) => input.length)).toEqual([1, 32, 23]);
  expect(api.calls[0]).toMatchObject({ model: "org/tiny", path: "/v1/embeddings", key: "Bearer KEY" });

  await pi.send("what is 17 times 23?");
  server.script = inTurn(call("find_skills", { query: "database" }), "Done.");
  await pi.send("deal with this paperwork");
  expect(server.requests.map((request) => offered(request).slice(0, 2))).toEqual([
    [],
    ["pdf-forms"],
    ["pdf-forms", "sql-tuning"],
  ]);
  await pi.send("/scout");
  expect(pi.notices.at(-1)).toContain("pdf-forms: close in meaning");
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toMatch(/scout: routing 40 skills.* 60 tokens/);
});

test("skills are embedded once for each model, even if the server swaps it under the same name", async () => {
  const { pi, api, restart } = await useMeaning();
  await indexed(pi, api, 56);
  await indexed(await restart(), api, 57);
  expect(api.texts()).toHaveLength(57);
  api.shift = 1;
  await indexed(await restart(), api, 113);
});

test.each([
  ["refuse", "no such model"],
  ["garble", "one embedding for each text"],
])("when the server does %s, words decide, and /sidekicks says why", async (mode, cause) => {
  const { pi, server, api } = await useMeaning(mode);
  await expect.poll(() => api.calls).toHaveLength(1);
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toMatch(new RegExp(`cannot use the embedding model local/org/tiny.*${cause}`));
  await pi.send("merge PDF forms");
  expect([offered(server.requests[0]), status(pi)]).toEqual([
    ["pdf-forms"],
    "! scout: no embeddings · pdf-forms (local)",
  ]);
});

test("no prompt waits for the index", async () => {
  const { pi, server } = await useMeaning("hang");
  await pi.send("merge PDF forms");
  expect(offered(server.requests[0])).toEqual(["pdf-forms"]);
});

test("a prompt's call has a deadline, and after two failures is skipped for a minute", async () => {
  const { pi, server, api } = await useMeaning();
  await indexed(pi, api, 56);
  api.mode = "hang";
  for (const calls of [4, 5]) {
    const sending = pi.send("merge PDF forms");
    await expect.poll(() => api.calls).toHaveLength(calls);
    await pi.advance(1500);
    await sending;
  }
  api.mode = "answer";
  await pi.send("look at the database");
  expect(api.calls).toHaveLength(5);
  await pi.advance(60_000);
  await pi.send("look at the database");
  expect(offered(server.requests.at(-1))).toEqual(["pdf-forms", "sql-tuning"]);
});

test.each([
  ["take ten", ""],
  ["take short texts", "0x2e ".repeat(200)],
])("a server that will only %s is sent less", async (mode, pasted) => {
  const { pi, server, api } = await useMeaning(mode, { ...manySkills(40), "chore-wordy": "0x1f ".repeat(200) });
  await indexed(pi, api, 57);
  await pi.send(`deal with this paperwork ${pasted}`);
  expect([offered(server.requests[0]), status(pi)]).toEqual([["pdf-forms"], "✓ scout: pdf-forms (local)"]);
});

test("/sidekicks reports a server that answers a short text but fails on the skills", async () => {
  const { pi, api } = await useMeaning("refuse skills");
  await expect.poll(async () => (await pi.submit("/scout"), pi.notices.at(-1))).toContain("failing");
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toMatch(/cannot use the embedding model.*input is invalid/);
  expect(api.calls.length).toBeLessThan(15);
});

test.each([
  ["mistral", "", "/v1/embeddings"],
  ["google", "/v1beta", "/v1beta/openai/embeddings"],
  ["fireworks", "/inference", "/inference/v1/embeddings"],
  ["vercel-ai-gateway", "", "/v1/embeddings"],
])("Pi's own provider %s is asked at its path for embeddings", async (provider, base, path) => {
  const api = await useEmbeddings();
  const baseUrl = api.url.replace("/v1", base);
  await usePi({
    skills: manySkills(),
    settings: { scout: { embeddingModel: `${provider}/tiny` } },
    extensions: [(pi) => pi.registerProvider(provider, { baseUrl, apiKey: "KEY" })],
  });
  await expect.poll(() => api.calls[0]?.path).toBe(path);
});
