// The part of the system prompt that lists the skills, for Pi 0.99.1 to 1.10.0.
import { type BuildSystemPromptOptions, formatSkillsForPrompt } from "@earendil-works/pi-coding-agent";

/** Puts `section` in the place of Pi's list. Without one, it takes back the `earlier` one, and Pi's list returns. */
export function setSkillsSection(
  options: BuildSystemPromptOptions,
  section: string | undefined,
  earlier?: string,
): void {
  if (earlier !== undefined && options.sections?.skills === earlier) delete options.sections.skills;
  if (section === undefined) return;
  options.sections = { ...options.sections, skills: section };
  // An extension that ran earlier may have turned the prompt, with Pi's list in it, into plain text.
  for (const reader of ["read", "bash", "indirect"] as const) {
    options.forceSystemPrompt &&= options.forceSystemPrompt.replace(
      formatSkillsForPrompt(options.skills ?? [], reader).trim(),
      () => section,
    );
  }
}
