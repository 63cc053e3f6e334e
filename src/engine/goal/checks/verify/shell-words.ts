interface SimpleCommand {
  /** What the shell itself starts, which may be a launcher. */
  first: string;
  /** The program and its arguments, without quotes, redirections, variable assignments or a launcher such as `npx`. */
  words: string[];
  /** Whether its output goes into another command. */
  piped: boolean;
}

const TOKEN = /\d?[<>]{1,3}&?\s*[^\s;&|()]+|\|\||[;&|()\n]|(?:"[^"]*"|'[^']*'|[^\s;&|()<>"'])+/g;
const LAUNCHER =
  /^(?:\w+=.*|!|\{|if|then|do|env|time|timeout|nice|exec|npx|bunx|uv|poetry|pipenv|bundle|run|-.*|\d+[smh]?)$/s;

/** Splits a shell line well enough to tell which programs it starts. Nothing is expanded or run. */
export function simpleCommands(line: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let words: string[] = [];
  let first: string | undefined;
  for (const token of [...(line.match(TOKEN) ?? []), ";"]) {
    if (/^[;&|()\n]/.test(token)) {
      if (words.length > 0) commands.push({ first: first ?? "", words, piped: token === "|" });
      [words, first] = [[], undefined];
    } else if (!/^\d?[<>]/.test(token)) {
      const word = token.replace(/"([^"]*)"|'([^']*)'/g, "$1$2");
      if (!/^\w+=/.test(token)) first ??= word;
      if (words.length > 0 || !LAUNCHER.test(token)) words.push(word);
    }
  }
  return commands;
}

/** The programs that the shell will look for, up to the first command that may change where it looks. */
export function programsOf(line: string): string[] {
  const programs = /PATH=/.test(line) ? [] : simpleCommands(line).map(({ first }) => first);
  const end = programs.findIndex((program) => /^(?:cd|pushd|source|\.|eval|nvm|conda|case)$/.test(program));
  return programs.slice(0, end < 0 ? undefined : end).filter((program) => /^[\w./][\w./-]*$/.test(program));
}
