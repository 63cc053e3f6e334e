// Pinning and hiding skills.
import { type Saved, saveSettings } from "../../../host/settings.ts";
import { foldName } from "../../../base/text/names.ts";
import type { Config } from "../config.ts";
import type { SkillCard } from "../search/catalogue.ts";
import { splitDescription } from "../search/exclusions.ts";
import { type Corrections, correctionOf } from "../settings.ts";

const LISTS = ["pinned", "hidden"] as const;
const EVERY_CONVERSATION =
  /\b(?:start|starting|beginning|before|in|for|on)(?: of)? (?:every|each|any|all) (?:new )?(?:conversation|session|chat)s?\b|\bat (?:the start of (?:a|the) (?:conversation|session)|(?:conversation|session) start)\b|每次(?:对话|会话)/i;

/** The skills that ask to be used in every conversation, which no search of a prompt can honour. */
export function worthPinning(skills: readonly SkillCard[], corrections: Corrections): string[] {
  return skills
    .filter(({ description }) => EVERY_CONVERSATION.test(splitDescription(description).uses))
    .map(({ name }) => name)
    .filter((name) => !correctionOf(name, corrections));
}

/** Puts a skill in one list of the global settings, or in neither, and applies that at once. */
export async function saveCorrection(
  config: Config,
  name: string,
  list: keyof Corrections | undefined,
): Promise<Saved> {
  const changed = <T>(key: keyof Corrections, names: readonly T[]): (T | string)[] => [
    ...names.filter((other) => typeof other !== "string" || foldName(other) !== foldName(name)),
    ...(key === list ? [name] : []),
  ];
  // Another Pi may have saved since this one started, so each list is changed as it stands in the file.
  const saved = await saveSettings(
    LISTS.map((key) => ({
      path: ["scout", key],
      change: (present) => {
        const names = changed<unknown>(key, [present ?? []].flat());
        return names.length > 0 ? names : undefined;
      },
    })),
  );
  if (saved.kind === "failed") return saved;
  for (const key of LISTS) {
    const keptByProject = correctionOf(name, config.projectCorrections) === key;
    if (!keptByProject) config.settings = { ...config.settings, [key]: changed(key, config.settings[key]) };
  }
  return saved;
}
