import { join } from "node:path";
import { errorText } from "../base/text/plain.ts";

/** Builds dist/ inside Pi, whose executable need not be Node. Resolves with what the user has to do if that fails. */
export async function build(folder: string): Promise<string | undefined> {
  try {
    await import(join(folder, "scripts/build.mjs"));
    return undefined;
  } catch (error) {
    const [cause] = errorText(error).split("\n");
    const command = "npm install --omit=dev --legacy-peer-deps && npm run build";
    return `pi-sidekicks is not set up: run "${command}" in ${folder}, then restart Pi. It could not build itself: ${cause}`;
  }
}
