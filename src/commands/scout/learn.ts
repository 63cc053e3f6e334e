// /scout learn
import type { Api, Model } from "@earendil-works/pi-ai";
import { type ModelChoice, modelId, modelOptions, resolveModel } from "../../base/models.ts";
import type { Finding } from "../../base/systems.ts";
import { readFlags, valuesOf } from "../../base/text/flags.ts";
import { count, dollars } from "../../base/text/format.ts";
import { clip } from "../../base/text/plain.ts";
import type { SkillContent } from "../../engine/scout/learn/example-request.ts";
import { ExampleStore } from "../../engine/scout/learn/example-store.ts";
import {
  estimateSpend,
  type ExampleBatch,
  learnExamples,
  missingBatches,
  missingLanguages,
} from "../../engine/scout/learn/learning.ts";
import { requestsOn } from "../../engine/scout/offer/conversation.ts";
import { roleOrDefault } from "../../engine/scout/roles/roles.ts";
import type { Scout } from "../../engine/scout/scout.ts";
import { readContent } from "../../engine/scout/search/catalogue.ts";
import { languageNamed, languageOfUser } from "../../engine/scout/search/language.ts";
import { statusText } from "../../engine/scout/report.ts";
import { sideCallHost } from "../../host/provider/side-call-host.ts";
import { confirmLoss } from "../../host/screen/confirm.ts";
import { fail, NO_CREDENTIALS, refuse, say, showText } from "../../host/screen/output.ts";
import { openPanel, statusLine } from "../../host/screen/show.ts";
import { onStop } from "../../host/screen/stop.ts";
import type { Session, Suite } from "../../host/suite.ts";
import { LEARN_FLAGS } from "./learn-flags.ts";

/** A second run beside the first would pay for the same skills. */
const learning = new WeakSet<Scout>();
const ALREADY_LEARNING = "Scout is already learning. Escape stops it.";

export async function runLearn(suite: Suite, scout: Scout, args: string): Promise<void> {
  const { session } = suite;
  const decline = (reason: string): void => refuse(session.ctx, reason, `/scout learn ${args}`.trim());
  const line = readFlags(args, LEARN_FLAGS, "refuse");
  if (line.kind === "invalid") return decline(line.problem);
  if (line.text) return decline(`/scout learn takes only the flags ${Object.keys(LEARN_FLAGS).join(", ")}.`);
  if (scout.skills.plan().kind !== "route") return decline(`Examples would not be used. Scout is ${scout.state}.`);
  if (learning.has(scout)) return decline(ALREADY_LEARNING);
  const typed = valuesOf(line, "--language");
  const unknown = typed.find((language) => !languageNamed(language));
  if (unknown)
    return decline(`"${clip(unknown, 40)}" is not a language. Give its English name or its code, such as zh.`);

  const languages = languagesFor(session, typed);
  const lacking = await skillsLacking(session, scout, languages);
  if (lacking.length === 0) return showText(session.ctx, `Every skill has examples in ${listed(languages)}.`);
  const model = await modelFor(session, scout, valuesOf(line, "--model")[0]);
  if (typeof model === "string") return decline(model);
  if (!model) return;

  const store = new ExampleStore();
  const batches = missingBatches(lacking, languages, store, model);
  const { tokens, cost } = estimateSpend(batches, model);
  const price = cost > 0 ? `about ${dollars(cost)} (${count(tokens)} tokens)` : `about ${count(tokens)} tokens`;
  const job = `example prompts for ${skillCount(lacking.length)}, in ${listed(languages)}`;
  const hint = languages.length === 1 && typed.length === 0 ? " --language adds another language." : "";
  const terms = `With ${modelId(model)}, that costs ${price}.${hint}`;
  if (valuesOf(line, "--yes").length === 0) {
    if (!session.ctx.hasUI) return decline(`This writes ${job}. ${terms} Add --yes to go ahead.`);
    if (!(await session.scope.wait(confirmLoss(session.ctx, `Write ${job}?`, terms, session.scope.signal)))) return;
  } else say(session.ctx, `Writing ${job}. ${terms}`);
  if (learning.has(scout)) return decline(ALREADY_LEARNING);
  learning.add(scout);
  const work = learn(suite, scout, { batches, model, store }).finally(() => learning.delete(scout));
  // The TUI holds the user's prompts back until a command returns.
  if (session.ctx.mode === "tui") session.scope.task(() => work);
  else await work;
}

/** The offer in /sidekicks, while skills lack examples. */
export async function learnOffer(suite: Suite, scout: Scout): Promise<Finding[]> {
  if (scout.skills.plan().kind !== "route") return [];
  const languages = languagesFor(suite.session, []);
  const { length } = await skillsLacking(suite.session, scout, languages);
  const offer = {
    problem: `Scout has no example prompts in ${listed(languages)} for ${skillCount(length)}. They help its search.`,
    fix: "Run /scout learn.",
    optional: true,
    action: {
      label: "learn",
      change: "A model writes a few example prompts for each skill, once. You see the cost first.",
      apply: () => runLearn(suite, scout, ""),
    },
  };
  return length > 0 ? [offer] : [];
}

async function learn(
  suite: Suite,
  scout: Scout,
  job: { batches: ExampleBatch[]; model: Model<Api>; store: ExampleStore },
): Promise<void> {
  const { session } = suite;
  const total = job.batches.reduce((sum, { skills }) => sum + skills.length, 0);
  // The key puts it ahead of scout's other status, which would fill a narrow footer.
  const line = statusLine(session, "sidekicks:learn");
  const progress = { learned: 0, waiting: 0 };
  const showProgress = (change: Partial<typeof progress>): void => {
    const { learned, waiting } = Object.assign(progress, change);
    const text = `learned ${learned}/${total}${waiting > 0 ? " · waiting for a rate limit" : ""} · esc stops`;
    const status = { kind: "working", mark: "…", text } as const;
    line.show("ScoutStatus", status, statusText(status));
  };
  const stop = new AbortController();
  const stopListening = onStop(session, () => {
    stop.abort();
    // A turn that is running stops too.
    return session.ctx.isIdle();
  });
  const wait = async (ms: number): Promise<void> => {
    showProgress({ waiting: progress.waiting + 1 });
    await session.scope.sleep(ms, stop.signal);
    showProgress({ waiting: progress.waiting - 1 });
  };
  showProgress({});
  const { learned, cost, problem } = await session.scope.wait(
    learnExamples(sideCallHost(suite), { ...job, signal: stop.signal, wait }, showProgress).finally(() => {
      stopListening();
      line.clear();
    }),
  );
  scout.skills.forgetIndex();
  // A reply that is cut short reports no usage, so no cost may only mean that it is unknown.
  const price = cost > 0 ? `, for ${dollars(cost)}` : "";
  const rest = learned < total ? " /scout learn does the rest." : "";
  const ending = `${stop.signal.aborted ? "Stopped. " : ""}Learned ${learned} of ${skillCount(total)}${price}.${rest}`;
  if (problem) fail(session.ctx, `${problem} ${ending}`);
  else if (session.ctx.mode !== "tui") await showText(session.ctx, ending);
  // This comes at any moment, and Pi would draw a plain notice over the one that the user is reading.
  else if (rest) say(session.ctx, ending, "warning");
  else scout.showStatus({ kind: "done", mark: "✓", text: `learned ${learned}/${total}${price}` });
}

function languagesFor({ ctx }: Session, typed: readonly string[]): string[] {
  const others =
    typed.length > 0 ? typed.map(languageNamed) : [languageOfUser(requestsOn(ctx.sessionManager.getBranch()))];
  return [...new Set(["English", ...others.filter((language) => language !== undefined)])];
}

async function skillsLacking({ scope }: Session, scout: Scout, languages: readonly string[]): Promise<SkillContent[]> {
  const store = new ExampleStore();
  const lacking = [];
  for (const skill of scout.skills.offerable) {
    const content = await scope.wait(readContent(skill));
    if (missingLanguages(content, languages, store).length > 0) lacking.push(content);
  }
  return lacking;
}

/** The model named, or the side model, or the user's pick. A string says why there is none. */
async function modelFor(session: Session, scout: Scout, named?: string): Promise<Model<Api> | string | undefined> {
  const { ctx, scope } = session;
  const { roles, settings } = scout.config;
  let reference = named ?? roleOrDefault(roles, settings.sideAgentRole)?.model;
  if (!reference) {
    if (ctx.mode !== "tui") return "Scout has no side model. Name one for this with --model provider/id.";
    const models = modelOptions(ctx.modelRegistry.getAvailable().toSorted((a, b) => a.cost.output - b.cost.output));
    if (models.length === 0) return NO_CREDENTIALS;
    const choice = await scope.wait(
      openPanel<"ModelPicker", ModelChoice>(session, "ModelPicker", (close) => ({
        subject: "Examples:",
        models,
        modelOnly: true,
        onDone: close,
      })),
    );
    if (!choice) return undefined;
    reference = choice.model;
  }
  const resolved = resolveModel(reference, ctx.modelRegistry);
  return resolved.kind === "ready"
    ? resolved.model
    : `${clip(reference, 80)}: ${resolved.reason}. Name another with --model.`;
}

function listed(languages: readonly string[]): string {
  return new Intl.ListFormat("en").format(languages);
}

function skillCount(total: number): string {
  return total === 1 ? "1 skill" : `${total} skills`;
}
