// A Pi extension that reaches the scripted model through an API name of its own, as a company gateway would.
import { streamSimple } from "@earendil-works/pi-ai/compat";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export default function gateway(pi) {
  const { providers } = JSON.parse(readFileSync(join(process.env.PI_CODING_AGENT_DIR!, "models.json"), "utf8"));
  pi.registerProvider("gateway", {
    ...providers.scripted,
    api: "gateway-api",
    models: providers.scripted.models.map((model) => ({ ...model, name: model.id })),
    streamSimple: (model, context, options) =>
      streamSimple({ ...model, api: "openai-completions" }, context, {
        ...options,
        headers: { ...options.headers, "x-through": "gateway" },
      }),
  });
  pi.on("before_provider_headers", ({ headers }, ctx) => {
    headers["x-gateway-session"] = ctx.sessionManager.getSessionId();
  });
}
