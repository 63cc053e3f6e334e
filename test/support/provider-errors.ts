// Replies for the scripted server, shaped as real providers' refusals.
import type { Reply } from "./model-server.ts";

const anthropic = (status: number, type: string, message: string, headers?: Reply["headers"]): Reply => ({
  status,
  headers,
  body: { type: "error", error: { type, message }, request_id: "req_1" },
});
const openAi = (status: number, code: string, message: string): Reply => ({
  status,
  body: { error: { message, type: code, param: null, code } },
});
const openRouter = (status: number, raw: string): Reply => ({
  status,
  body: { error: { message: "Provider returned error", code: status, metadata: { raw, provider_name: "Upstream" } } },
});
const QUOTA = "You exceeded your current quota, please check your plan and billing details.";

export const ERRORS = {
  /** Two hours. */
  anthropicWindow: anthropic(429, "rate_limit_error", "This request would exceed your account's rate limit.", {
    "retry-after": "7200",
  }),
  anthropicOverload: anthropic(529, "overloaded_error", "Overloaded"),
  anthropicNoCredit: anthropic(400, "invalid_request_error", "Your credit balance is too low to access the API."),
  anthropicBadKey: anthropic(401, "authentication_error", "invalid x-api-key"),
  anthropicOverflow: anthropic(400, "invalid_request_error", "prompt is too long: 210000 tokens > 200000 maximum"),
  /** 45 minutes, rounded. */
  chatGptWindow: { status: 429, text: "You have hit your ChatGPT usage limit (plus plan). Try again in ~45 min." },
  chatGptNoTime: openAi(429, "subscription_sharing_usage_limit_exceeded", "The limit has been reached."),
  openAiNoCredit: openAi(429, "insufficient_quota", QUOTA),
  /** 15 seconds. */
  geminiMinute: {
    status: 429,
    body: { error: { code: 429, message: `${QUOTA}\nPlease retry in 15.0029s.`, status: "RESOURCE_EXHAUSTED" } },
  },
  openRouterPassing: openRouter(429, "The model is temporarily rate-limited upstream."),
  openRouterPermanent: openRouter(400, JSON.stringify({ error: { message: "The tool schema is not valid." } })),
  /** 20 seconds. Requests that are still running have reserved the balance. */
  openRouterInFlight: {
    status: 402,
    headers: { "retry-after": "20" },
    body: {
      error: {
        code: 402,
        message: "This request would exceed your available credits given your current in-flight requests.",
        metadata: { reason: "in_flight_budget_exhausted" },
      },
    },
  },
  openRouterNoCredit: { status: 402, body: { error: { code: 402, message: "Insufficient credits." } } },
  groqBadCall: openAi(400, "tool_use_failed", "Failed to call a function. Please adjust your prompt."),
  proxyPage: { status: 502, body: "<html><body><h1>502 Bad Gateway</h1></body></html>" },
} satisfies Record<string, Reply>;
