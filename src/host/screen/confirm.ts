import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** Asks before something that a stray Enter must not do. Pi's own dialog begins on Yes. */
export async function confirmLoss(
  ctx: ExtensionContext,
  title: string,
  details: string,
  signal?: AbortSignal,
): Promise<boolean> {
  if (ctx.mode !== "tui") return ctx.ui.confirm(title, details, { signal });
  return (await ctx.ui.select(`${title}\n${details}`, ["No", "Yes"], { signal })) === "Yes";
}
