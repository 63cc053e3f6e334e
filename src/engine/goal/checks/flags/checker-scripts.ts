// Finds the scripts that do the checking in a verify command, as opposed to the program that they check.
import { readFile, stat } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import type { Baseline } from "../../evidence.ts";
import { isTestFile } from "./file-kinds.ts";
import { flag } from "./flag.ts";
import { type FileEdit, signed } from "./edits.ts";
import { GENERATED, hashText, nameFrom } from "../../../shared/git/files.ts";
import { simpleCommands } from "../verify/shell-words.ts";

type CheckerScript = Baseline["checkers"][number];

const SHELL = /^(?:(?:ba|z|da)?sh|source|\.)$/;
const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|lua|pwsh)$/;
const CHECKER_NAME =
  /(?:^|[/._-])(?:run)?(?:check(?:s|er)?|tests?|verify|validate|ci|lint|smoke|grade|e2e|unit|accept\w*)(?:[/._-]|$)/i;
const CHECKING_SHELL = /\b(?:assert\w*|FAIL\w*|diff|cmp|grep -q|pytest|(?:npm|cargo|go) test)\b/;
/** Tests may be added to a file of them, and it has rules of its own. */
const DECLARES_TESTS = /^\s*(?:(?:it|test|describe)[ (]+["'`]|(?:def|func|fn) [tT]est)/m;
const LARGEST_SCRIPT_BYTES = 2 ** 20;
const MOST_SCRIPTS = 50;

export async function findCheckers(cwd: string, verify: string, objective: string): Promise<CheckerScript[]> {
  const found = new Map<string, CheckerScript>();

  async function add(path: string, part?: string, accepts: (text: string) => boolean = () => true): Promise<void> {
    const name = nameFrom(cwd, path);
    const key = `${name}\0${part}`;
    if (found.has(key) || found.size >= MOST_SCRIPTS || GENERATED.test(name)) return;
    const text = await readScript(path, part);
    if (text === undefined || !accepts(text) || (isTestFile(name) && DECLARES_TESTS.test(text))) return;
    found.set(key, { path: name, ...(part && { part }), hash: hashText(text) });
    if (part) await follow(text.replace(/^\t[@-]*/gm, ""), dirname(path));
    else if (path.endsWith(".sh") || /^#!.*sh\b/.test(text)) await follow(text.replace(/^\s*#.*/gm, ""), cwd);
    const needs = part && basename(path) === "Makefile" ? ruleOf((await readScript(path)) ?? "", part)?.[0] : "";
    for (const target of needs?.replace(/.*?:/, "").split(/\s+/) ?? [])
      if (CHECKER_NAME.test(target)) await add(path, target);
  }

  async function follow(line: string, start: string): Promise<void> {
    let folder = start;
    for (const { words, piped } of simpleCommands(line)) {
      const [word = "", ...args] = words;
      const program = basename(word);
      const operands = args.filter((arg) => !arg.startsWith("-") && arg !== "run");
      const [first = ""] = operands;
      const inShell = SHELL.test(program);
      if (program === "cd") folder = resolve(folder, first);
      if (inShell && args.some((arg) => /^-\w*c$/.test(arg))) await follow(first, folder);
      if (/^(?:npm|pnpm|yarn|bun)$/.test(program))
        await add(resolve(folder, "package.json"), first.replace(/^t?$/, "test"));
      if (program === "make") for (const target of operands) await add(resolve(folder, "Makefile"), target);
      for (const operand of operands.filter(isTestFile)) await add(resolve(folder, operand));
      const script = inShell || INTERPRETER.test(program) ? first : word.includes("/") ? word : "";
      // A script with a neutral name may be what the goal is to mend, so it counts only if it plainly checks something.
      const checks = (text: string): boolean =>
        (inShell || script.endsWith(".sh")) &&
        !piped &&
        !objective.includes(basename(script)) &&
        CHECKING_SHELL.test(text);
      const named = CHECKER_NAME.test(nameFrom(cwd, resolve(folder, script)));
      if (script) await add(resolve(folder, script), undefined, named ? undefined : checks);
    }
  }

  await follow(verify, cwd);
  return [...found.values()];
}

/** A flag for each script that is no longer as it was, and the text of all of them. */
export async function readCheckers(
  cwd: string,
  scripts: readonly CheckerScript[],
  edits: readonly FileEdit[],
): Promise<{ flags: string[]; text: string }> {
  const texts = await Promise.all(scripts.map(({ path, part }) => readScript(resolve(cwd, path), part)));
  const flags = scripts.flatMap(({ path, part, hash }, at) => {
    const text = texts[at];
    if (text !== undefined && hashText(text) === hash) return [];
    const { removed = [], added = [] } = edits.find((edit) => edit.path === path) ?? {};
    const how = text === undefined ? "deleted" : "changed";
    return flag(`the checker ${part ? `"${part}" in ` : ""}${path} was ${how}`, signed(removed, added));
  });
  return { flags, text: texts.join("\n") };
}

/** Nothing for a compiled program, which changes with every build. */
async function readScript(path: string, part?: string): Promise<string | undefined> {
  try {
    const stats = await stat(path);
    if (!stats.isFile() || stats.size > LARGEST_SCRIPT_BYTES) return undefined;
    const text = (await readFile(path, "utf8")).replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
    if (!part) return text.includes("\0") ? undefined : text;
    if (basename(path) === "Makefile")
      return ruleOf(text, part)
        ?.filter((line) => line.startsWith("\t"))
        .join("\n");
    const script = (JSON.parse(text) as { scripts?: Record<string, unknown> }).scripts?.[part];
    return typeof script === "string" ? script : undefined;
  } catch {
    return undefined;
  }
}

/** The lines of a target's rule. */
function ruleOf(makefile: string, target: string): string[] | undefined {
  return makefile
    .split(/\n(?=[^\t\n#])/)
    .find((block) => /^([^:=\n]+):(?!=)/.exec(block)?.[1]?.split(/\s+/).includes(target))
    ?.split("\n");
}
