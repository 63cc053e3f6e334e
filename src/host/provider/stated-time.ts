// Finds the time at which a provider says that a refused request may be sent again.

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const AMOUNT = String.raw`(\d+(?:\.\d+)?) ?(ms|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)(?![a-z])`;
/** "Try again in ~45 min", "retry in 15.0029s", "resets in 1h 2m", Gemini's `retryDelay`, and Pi's own "requested 90s". */
const STATED_WAIT = new RegExp(
  String.raw`(?:(?:try again|retry|resets?) (?:in|after) |please wait |retryDelay[\\": ]+|Server requested )(~?)((?:${AMOUNT}(?:,? (?:and )?)?)+)`,
  "i",
);
/** Pi rounds a ChatGPT limit to the nearest minute, and marks that with "~". */
const ROUNDING_MS = 30_000;

/** In milliseconds since 1970. Headers have lower-case names, as Pi gives them. */
export function statedTime(text: string, headers: Record<string, string>, now: number): number | undefined {
  const retryAfter = headers["retry-after"] ?? "";
  const inBody = (field: string): number => Number(new RegExp(`"${field}"\\s*:\\s*"?(\\d+)`, "i").exec(text)?.[1]);
  return [
    now + Number.parseFloat(headers["retry-after-ms"] ?? ""),
    /^[\d.\s]+$/.test(retryAfter) ? now + 1000 * Number(retryAfter) : Date.parse(retryAfter),
    now + waitIn(text),
    now + 1000 * inBody("resets_in_seconds"),
    1000 * inBody("resets_at"),
    // OpenRouter repeats this header in the body, in milliseconds.
    inBody("x-ratelimit-reset") > now ? inBody("x-ratelimit-reset") : Number.NaN,
  ]
    .map((time) => new Date(Math.ceil(time)).getTime())
    .find((time) => time > 0);
}

function waitIn(text: string): number {
  const [, rounded, amounts] = STATED_WAIT.exec(text) ?? [];
  if (!amounts) return Number.NaN;
  let wait = rounded ? ROUNDING_MS : 0;
  for (const [, amount, unit = ""] of amounts.toLowerCase().matchAll(new RegExp(AMOUNT, "g"))) {
    wait += Number(amount) * (UNIT_MS[/^(ms|milli)/.test(unit) ? "ms" : unit.charAt(0)] ?? 0);
  }
  return wait;
}
