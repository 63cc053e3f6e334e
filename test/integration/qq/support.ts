import { readFileSync } from "node:fs";
import type { ModelRequest, Script } from "../../support/model-server.ts";

export const isSide = ({ messages }: ModelRequest) =>
  /^(qq|qqro|btw): /.test(messages.findLast(({ role }) => role === "user")?.text ?? "");

/** Answers side questions with one script, and the main conversation with another. */
export const sides =
  (side: Script = () => "SIDE-ANSWER", main: Script = () => "main answer"): Script =>
  (request) =>
    (isSide(request) ? side : main)(request);

export const fileText = (pi) => readFileSync(pi.session.sessionFile, "utf8");

export const status = (pi) => pi.statuses.get("sidekicks:qq");

export const texts = ({ messages }: ModelRequest) => messages.map(({ text }) => text.split("\n")[0]);

/** An extension that hands the test Pi's API. */
export function otherExtension(setUp = (_pi) => {}) {
  const other = {
    api: undefined as any,
    factory: (pi) => {
      other.api = pi;
      setUp(pi);
    },
  };
  return other;
}

export const PIXEL = {
  type: "image",
  mimeType: "image/png",
  data: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
};
