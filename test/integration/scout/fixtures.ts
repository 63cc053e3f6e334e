import { expect } from "vitest";
import { usePi } from "../../support/harness.ts";
import { byModel, extendsRequest, inTurn } from "../../support/model-server.ts";

const TOPICS = {
  "pdf-forms": "Fill in and merge PDF forms",
  "sql-tuning": "Speed up slow SQL queries with indexes",
  "docker-images": "Write a Dockerfile and shrink container images",
  "release-notes": "Draft release notes from the commit log",
};

/** Four skills with topics of their own, and look-alike fillers up to `total`. */
export function manySkills(total = 30): Record<string, string> {
  const fillers = Array.from({ length: total - 4 }, (_, index) => [
    `chore-${index}`,
    `Handles household chore number ${index}, with a checklist of the steps and the supplies that each one needs`,
  ]);
  return { ...TOPICS, ...Object.fromEntries(fillers) };
}

export function answer(skills: string[], role: string | null = null) {
  return JSON.stringify({ skills, role, reasoning: "It fits." });
}

/** Settings with "small" as the side model. The gate is off and the deadline far, so that the model always decides. */
export function sideSettings({ modules = {}, ...scout } = {}, roles = {}) {
  return {
    scout: { timeoutMs: 60_000, ...scout, modules: { localGate: false, ...modules } },
    modelRoles: { roles: { utility: { model: "scripted/small" }, ...roles } },
  };
}

/** Pi with 30 skills, and a side model that gives these replies in turn. */
export function useSideModel(replies, options = {}) {
  return usePi({
    skills: manySkills(),
    settings: sideSettings(),
    script: byModel({ small: inTurn(...replies) }),
    ...options,
  });
}

/** The skills that a request offers with their paths, in order. */
export function offered(request) {
  return request.messages.flatMap(({ text }) =>
    [...text.matchAll(/^- [^:\n]*\/([^/\n]+)\/SKILL\.md/gm)].map((match) => match[1]),
  );
}

export function expectOnePrefix(requests) {
  expect(requests.length).toBeGreaterThan(1);
  expect(requests.slice(1).map((request, index) => extendsRequest(requests[index], request))).not.toContain(false);
}

export function status(pi) {
  return pi.statuses.get("sidekicks:scout");
}

/** An extension that adds the model "locked/model", whose key is in a variable that is not set. */
export function lockedProvider(pi) {
  pi.on("session_start", (_event, { model }) => {
    const { baseUrl, api } = model;
    pi.registerProvider("locked", { baseUrl, api, apiKey: "$UNSET_KEY", models: [{ ...model, id: "model" }] });
  });
}

/** The skills that a request of /scout learn shows. */
export function askedAbout(request): string[] {
  return [...request.last.text.matchAll(/^name: (.*)$/gm)].map((match) => match[1]);
}

/** A reply to such a request. Only pdf-forms gets examples that say anything. */
export function writeExamples(request): any {
  const pdf = { English: ["EXAMPLE: sort out my tax paperwork"], Chinese: ["把这几份表格合并成一个"] };
  const other = { English: ["EXAMPLE: do the usual job"], Chinese: ["照常处理一下"] };
  return askedAbout(request)
    .map((skill) => JSON.stringify({ skill, ...(skill === "pdf-forms" ? pdf : other) }))
    .join("\n");
}
