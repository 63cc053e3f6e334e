// All that /oracle settles before its first request.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { clip, oneLine } from "../../../base/text/plain.ts";
import { modelId } from "../../../base/models.ts";
import { realPathOf } from "../../shared/read-only/boundary.ts";
import { tokensIn } from "../../shared/read-only/tokens.ts";
import { collectChanges, type DiffScope, isRevision, type OracleRefusal } from "./changes.ts";
import type { Consulting } from "../investigation/consult.ts";
import type { Consultation, History, Inquiry } from "../report/history.ts";
import { mentionedPaths } from "../../shared/read-only/mentions.ts";
import { explain } from "../pi/oracle-selection.ts";
import { diffRoom, ORACLE } from "../investigation/policy.ts";
import { changedSince } from "../investigation/file-versions.ts";
import { findingsOf } from "../report/findings.ts";
import type { Report } from "../report/report.ts";
import { RECHECK_REQUEST, REVIEW_REQUEST } from "../investigation/prompts.ts";
import type { Oracle } from "../settings.ts";
import { NO_WORKING_DIRECTORY, setUp } from "../setup.ts";

/** What the user asks of /oracle. */
export interface OracleRequest {
  question: string;
  /** The consultation to go on in. */
  follows?: Consultation;
  /** The consultation whose question is put again. With `follows`, its unfinished work is to be finished. */
  repeats?: Consultation;
  /** The base of the diff to attach: empty for the uncommitted changes. */
  diff?: string;
  /** Whether to recheck the findings of `follows`. */
  rechecks?: boolean;
  /** A word of the question that may have been meant as a flag. */
  strayFlag?: string;
  /** As written after `--read`. */
  folders: readonly string[];
  /** In dollars, for each model. */
  maxCost?: number;
}

export type Preparation = { kind: "ready"; jobs: Consulting[]; warnings: string[] } | OracleRefusal;

/** The share of the context window that a transcript may fill and still be gone on in. */
const CONTINUABLE_SHARE = 0.55;

export async function prepare(
  ctx: ExtensionContext,
  history: History,
  request: OracleRequest,
  oracles: readonly Oracle[],
  signal: AbortSignal,
): Promise<Preparation> {
  const { follows, repeats, maxCost, strayFlag } = request;
  const folders = new Set((follows ?? repeats)?.inquiry.folders);
  for (const written of request.folders) {
    const path = await realPathOf(ctx.cwd, written);
    if (!path) return { kind: "refused", reason: `--read: ${clip(oneLine(written), 200)} does not exist.` };
    folders.add(path);
  }
  const before = (follows ?? repeats)?.inquiry;
  const userWords = `${request.question}\n${before?.request ?? before?.question ?? ""}`;
  const setup = await setUp(ctx, ORACLE, oracles[0]?.level, [...folders], userWords);
  if (!setup) return { kind: "refused", reason: NO_WORKING_DIRECTORY };
  const scope = { boundary: setup.boundary, sessions: ctx.sessionManager.getSessionDir() };
  const inquiry = await inquiryOf(request, [...folders], scope, signal);
  if ("reason" in inquiry) return inquiry;

  const { inside, outside } = await mentionedPaths(inquiry.question, setup.boundary);
  const warnings = new Set(setup.findings.map(explain));
  if (strayFlag) {
    warnings.add(
      `${clip(strayFlag, 40)} is taken as part of the question. Flags go first, and /oracle help lists them.`,
    );
  }
  if (outside.length > 0) {
    const paths = clip(outside.join(", "), 400);
    warnings.add(
      `The oracle cannot read ${paths}, outside the working directory. To allow it, ask with --read <path>.`,
    );
  }
  // A second opinion is no second opinion if the fallback writes both.
  const isAsked = oracles.some(({ model }) => setup.fallback && modelId(model) === modelId(setup.fallback.model));
  const newDiffLength = repeats ? 0 : (inquiry.changes?.files.reduce((sum, { text }) => sum + text.length, 0) ?? 0);
  const jobs = oracles.map(async (oracle): Promise<Consulting> => {
    const { model } = oracle;
    if (maxCost && !model.cost.input && !model.cost.output) {
      warnings.add(`${modelId(model)} has no price, so --max-cost cannot stop it.`);
    }
    const { transcript, report } = history.counterpart(follows, modelId(model)) ?? {};
    const diffTokens = diffRoom(model, newDiffLength) / 3;
    const fits = transcript && tokensIn(transcript) + diffTokens <= model.contextWindow * CONTINUABLE_SHARE;
    if (follows && !fits && !inquiry.rechecks) {
      const why = transcript ? `no longer fits the context of ${modelId(model)}` : "is no longer in memory";
      warnings.add(`What the oracle read earlier ${why}, so it goes on from the earlier question and report.`);
    }
    const earlier = fits ? transcript : history.exchangesUpTo(follows?.report ? follows.id : inquiry.follows);
    const seen = transcript ? Object.fromEntries(transcript.versions) : report?.seen;
    const finishes = Boolean(fits && repeats);
    const fallback = isAsked ? undefined : setup.fallback;
    return {
      ...setup,
      oracle,
      fallback,
      inquiry,
      pointers: inside,
      earlier,
      finishes,
      changedFiles: await changedSince(seen ?? {}, setup.boundary),
      maxCost,
      billTo: "escalate",
      signal,
    };
  });
  return { kind: "ready", jobs: await Promise.all(jobs), warnings: [...warnings] };
}

async function inquiryOf(
  { question, follows, repeats, diff, rechecks }: OracleRequest,
  folders: string[],
  scope: DiffScope,
  signal: AbortSignal,
): Promise<Inquiry | OracleRefusal> {
  if (diff === "" && (await isRevision(scope.boundary, question, signal))) {
    return { kind: "refused", reason: `For the changes since ${question}, write --diff=${question}, with no space.` };
  }
  const review = rechecks && follows?.report;
  if (review) return { ...(await recheckOf(review, diff, scope, signal)), follows: follows.id, folders };
  const asked = question ? { question } : REVIEW_REQUEST;
  const inquiry = repeats ? { ...repeats.inquiry, folders } : { ...asked, follows: follows?.id, folders };
  // A diff is not stored, so after a restart a second opinion gets a new one.
  const base = diff ?? (repeats?.inquiry.changes ? undefined : repeats?.report?.diff?.base);
  if (base === undefined) return inquiry;
  const collected = await collectChanges(scope, base, signal);
  return collected.kind === "refused" ? collected : { ...inquiry, changes: collected.changes };
}

/** The fixes may have been committed, so a recheck goes ahead without a diff too. */
async function recheckOf(
  review: Report,
  diff: string | undefined,
  scope: DiffScope,
  signal: AbortSignal,
): Promise<Omit<Inquiry, "folders">> {
  const base = diff ?? (review.recheck ?? review.diff)?.base ?? "";
  const collected = await collectChanges(scope, base, signal);
  const changes = collected.kind === "changes" ? collected.changes : undefined;
  return { ...RECHECK_REQUEST, rechecks: { findings: findingsOf(review), base }, changes };
}
