// The model that a pass runs on: one on llama.cpp, or one from the user's own Pi.
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../support/workspace.ts";
import { CONTEXT_WINDOW, startLlama } from "./llama-server.ts";
import type { LocalModel } from "./local-models.ts";
import { setUp } from "./set-up.ts";

export interface Exchange {
  model: string;
  /** The body, where the relay saw it. */
  request?: any;
  reply?: string;
  rejection?: string;
  /** The server's own figures. A request that was broken off has none. */
  tokens?: { cached: number; fresh: number; output: number };
}

export interface Target {
  title: string;
  /** Each is "provider/model-id". */
  models: { main: string; oracle: string; side: string };
  /** Makes the models known to the Pi that has this agent folder. */
  install(agentDir: string): void;
  env?: Record<string, string>;
  /** Every request, side calls included. Without it, only what Pi reports of its main requests is known. */
  relayed?: Exchange[];
  close?(): Promise<void>;
}

/** Made up, so that there is a bill to check. Dollars per million tokens. */
export const PRICES = {
  main: { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 0 },
  oracle: { input: 10, output: 50, cacheRead: 1, cacheWrite: 0 },
  side: { input: 0.25, output: 1, cacheRead: 0.025, cacheWrite: 0 },
};

/** As in Pi's own llama.cpp provider. */
const COMPAT = {
  supportsStore: false,
  supportsDeveloperRole: false,
  supportsReasoningEffort: false,
  supportsStrictMode: false,
  maxTokensField: "max_tokens",
};

const template = (name: string) => readFileSync(join(import.meta.dirname, `${name}.jinja`), "utf8");

export async function localTarget(model: LocalModel, strict: boolean): Promise<Target> {
  const server = await startLlama(
    await setUp(model),
    (strict ? template("alternating-roles") : "") + template(model.template),
  );
  if ((await server.accepts(["user", "user"])) === strict || !(await server.accepts(["user", "assistant", "user"]))) {
    throw new Error("llama-server does not apply the chat template as it is written.");
  }
  // One model answers under three names. Short replies keep a run to minutes.
  const models = Object.entries(PRICES).map(([id, cost]) => ({
    id,
    cost,
    contextWindow: CONTEXT_WINDOW,
    maxTokens: model.maxTokens,
    samplingParams: model.sampling,
  }));
  const local = { baseUrl: server.url, api: "openai-completions", apiKey: "none", compat: COMPAT, models };
  return {
    title: strict ? "Strict template" : "Plain template",
    models: { main: "local/main", oracle: "local/oracle", side: "local/side" },
    install: (agentDir) => writeFiles(agentDir, { "models.json": JSON.stringify({ providers: { local } }) }),
    relayed: server.exchanges,
    close: server.close,
  };
}

/** Borrows the user's credentials and model list. Their settings, extensions and sessions stay out of it. */
export function ownTarget(model: string): Target {
  const own = (name: string) => join(getAgentDir(), name);
  const variables = Object.entries(process.env).filter(([name]) => !name.startsWith("PI_CODING_AGENT_"));
  const lists = ["models.json", "models-store.json"].filter((name) => existsSync(own(name)));
  return {
    title: model,
    models: { main: model, oracle: model, side: model },
    env: Object.fromEntries(variables) as Record<string, string>,
    install(agentDir) {
      const copies = Object.fromEntries(lists.map((name) => [name, readFileSync(own(name))]));
      writeFiles(agentDir, { "models.json": '{"providers": {}}', ...copies });
      // A link, since a token that Pi refreshed in a copy would sign the user out.
      if (existsSync(own("auth.json"))) symlinkSync(own("auth.json"), join(agentDir, "auth.json"));
    },
  };
}
