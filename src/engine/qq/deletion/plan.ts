// Decides what goes when a thread is dropped, and what stays.
import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { sumUsage, usageKind, usageOf } from "../../../base/usage.ts";
import { type BranchEdit, childOf, PIN } from "../../../host/session-edit/edit-branch.ts";
import { markerOf, positions, responseOf, sessionNameFor } from "../thread/markers.ts";

const KNOWN_TYPES = new Set([
  "message",
  "custom",
  "custom_message",
  "context_edit",
  "label",
  "model_change",
  "session_info",
  "thinking_level_change",
  "usage",
]);

/** The custom types of what a dismissal itself leaves, and of what a side turn's scripts store. */
const OWN_TYPES = new Set([PIN, "codemode-store"]);

/** Plans the deletion of `root` and all that hangs from it. `entries` are in file order, and `leafId` is under `root`. */
export function planDeletion(entries: readonly SessionEntry[], root: SessionEntry, leafId: string | null): BranchEdit {
  const subtree = new Map([[root.id, root]]);
  for (const entry of entries) if (subtree.has(entry.parentId ?? "")) subtree.set(entry.id, entry);
  const onBranch = new Set<string>();
  for (let at = subtree.get(leafId ?? ""); at; at = subtree.get(at.parentId ?? "")) onBranch.add(at.id);

  const members = [...subtree.values()];
  const own = new Set([root.id, ...turnContext(subtree)]);
  for (const entry of members) {
    const isOwn =
      // A `!` command is the user's own act, and may have begun before the question.
      (entry.type === "message" && entry.message.role !== "bashExecution") ||
      markerOf(entry) ||
      (entry.type === "session_info" && entry.name === sessionNameFor(root)) ||
      (entry.type === "custom" && OWN_TYPES.has(entry.customType)) ||
      ("targetId" in entry && own.has(entry.targetId));
    if (isOwn) own.add(entry.id);
  }

  const where = positions(members);
  const branches = members.some(({ id }) => !onBranch.has(id) && where.get(id)?.kind === "outside");
  const unknown = members.find(({ type }) => !KNOWN_TYPES.has(type));
  const carried = members.filter(({ id }) => onBranch.has(id) && !own.has(id));
  return {
    root,
    carried,
    rewrite: (tail) => withoutThread(tail, own, carried.at(-1)?.id ?? root.parentId),
    obstacle: branches
      ? "another branch grows out of it"
      : unknown && `it holds an entry of the unknown type "${unknown.type}"`,
  };
}

/** The messages that extensions put between a side question and its answer. They were written for that question. */
function turnContext(subtree: ReadonlyMap<string, SessionEntry>): string[] {
  return [...subtree.values()].filter(responseOf).flatMap((response) => {
    const between: string[] = [];
    for (let at = subtree.get(response.parentId ?? ""); at; at = subtree.get(at.parentId ?? "")) {
      if (at.type === "custom_message") between.push(at.id);
      else if (at.type === "message" && at.message.role !== "system") return at.message.role === "user" ? between : [];
    }
    return [];
  });
}

/**
 * What takes the place of `tail`, the file's entries from the thread's first on. Survivors keep their ids and order,
 * and move up to their nearest surviving ancestor. The last entry is the new leaf, and the thread's cost stays.
 */
function withoutThread(
  tail: readonly SessionEntry[],
  own: ReadonlySet<string>,
  branchEnd: string | null,
): SessionEntry[] {
  const heirs = new Map<string | null, string | null>();
  const kept: SessionEntry[] = [];
  for (const entry of tail) {
    const heir = heirs.get(entry.parentId);
    const parentId = heir === undefined ? entry.parentId : heir;
    if (own.has(entry.id)) heirs.set(entry.id, parentId);
    else kept.push(parentId === entry.parentId ? entry : { ...entry, parentId });
  }

  let leafId = branchEnd;
  const next = (): ReturnType<typeof childOf> => {
    const place = childOf(leafId);
    leafId = place.id;
    return place;
  };
  for (const cost of costs(tail.filter(({ id }) => own.has(id)))) {
    kept.push({ type: "usage", ...next(), kind: usageKind("qq"), ...cost });
  }
  if (kept.at(-1)?.id !== leafId) kept.push({ type: "custom", customType: PIN, ...next() });
  return kept;
}

/** Usage by model. A tool result's counts for the model that called the tool. */
function costs(entries: readonly SessionEntry[]): { provider: string; model: string; usage: Usage }[] {
  let source = { provider: "unknown", model: "unknown" };
  const totals = new Map<string, { provider: string; model: string; usage: Usage }>();
  for (const entry of entries) {
    const { provider, model } = (source = responseOf(entry) ?? source);
    const usage = usageOf(entry);
    if (!usage || (usage.totalTokens === 0 && usage.cost.total === 0)) continue;
    const earlier = totals.get(`${provider}/${model}`)?.usage;
    totals.set(`${provider}/${model}`, { provider, model, usage: earlier ? sumUsage([earlier, usage]) : usage });
  }
  return [...totals.values()];
}
