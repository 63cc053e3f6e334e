import { clip } from "../../../base/text/plain.ts";

/** The start and the end of a long text, since a request stands before or after what is pasted with it. */
export function ends(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return clip(text, limit / 2, "\n[…]\n") + text.slice(-limit / 2).replace(/^[\udc00-\udfff]/, "");
}
