// Cuts source code of any common language into statements that stay the same when it is reformatted.
// The items of a list or a table are statements of their own, so that adding one changes none of the others.

export interface Statement {
  /** Without comments, round brackets, commas and semicolons. Every string has the same quotes. */
  words: string[];
  /** The words with spaces between them, and each string emptied. */
  shape: string;
  /** The names that it calls. */
  calls: string[];
  /** The lines that it stands on, joined. */
  text: string;
  isIndented: boolean;
  /** The statement that opened the block or the list around it. */
  parent?: Statement;
  /** Whether it opens one itself. */
  opens?: boolean;
}

/** An assertion stays whole, with all its lists: one more item in them is another expectation. */
export const ASSERTION =
  /^(?:await |return |with )?(?:(?:\w+ \. ){0,2}(?:debug_)?(?:[aA]ssert|[eE]xpect(?!ed))\w*\b(?! = )|require \.|(?:(?:deep|strict|not)\w*Equal|equal|rejects|throws) (?![=:])|pytest \. (?:raises|warns|fail)|t \. (?!Run|Log|Helper|Parallel|Cleanup|Skip|Set|Temp|test|skip|todo|mock|diagnostic)|(?:const |let |var )?(?:want|expected)\w* :?=(?: |$))| \. should\b/;

const HASH_COMMENTS = /\.(?:py|rb|sh|bats|pl|t|exs?)$/;
const BARE_CONDITIONS = /\.(?:py|rb|go|rs|swift|lua|exs?)$/;
const CONTINUES = /^(?:[.?+\\|]|&&|\|\||[=!<>:]?=+)$/;
const LEADS_TO_LIST = /^(?:[^\w$)\]#!]|of|in|return)$|^[=:]=*$|^$/;

function tokenPattern(path: string): RegExp {
  const parts = [
    // A build constraint of Go looks like a comment.
    HASH_COMMENTS.test(path) ? /(?<comment>#.*)/ : /(?<comment>\/\/(?!go:build).*|\/\*[^]*?(?:\*\/|$))/,
    /"""[^]*?"""|'''[^]*?'''|"(?:[^"\\\n]|\\.)*"|`(?:[^`\\]|\\[^])*`/,
    path.endsWith(".rs") ? /'(?:[^'\\]|\\.)'/ : /'(?:[^'\\\n]|\\.)*'/,
    /\/(?<=[(,=] ?\/)(?:[^/\\\n]|\\.)+\//,
    /\d[\w.]*|[\p{L}_$][\p{L}\w$]*|=>|[=!<>:]=+|&&|\|\||\n|\S/u,
  ];
  return new RegExp(parts.map(({ source }) => source).join("|"), "gu");
}

export function statementsOf(path: string, source: string): Statement[] {
  const statements: Statement[] = [];
  /** The open brackets. One that `splits` holds statements, and a head is the condition of an `if` or a loop. */
  const brackets: { splits: boolean; isWhole: boolean; isHead: boolean; opener?: Statement }[] = [];
  let [words, calls]: [string[], string[]] = [[], []];
  let [start, end, previous, lineEnded] = [0, 0, "", false];

  const finish = (): Statement | undefined => {
    if (words.length === 0) return undefined;
    const text = linesAround(source, start, end);
    const parent = brackets.findLast(({ opener }) => opener)?.opener;
    const isIndented = start > 0 && source[start - 1] !== "\n";
    statements.push({ words, shape: shapeOf(words), calls, text, isIndented, parent });
    [words, calls] = [[], []];
    return statements.at(-1);
  };
  const staysWhole = (): boolean => brackets.at(-1)?.isWhole || ASSERTION.test(shapeOf(words.slice(0, 12)));

  for (const { 0: token, index, groups } of source.matchAll(tokenPattern(path))) {
    const inner = brackets.at(-1);
    if (groups?.comment) continue;
    if (token === "\n") {
      lineEnded = (inner?.splits ?? true) && !CONTINUES.test(previous);
      continue;
    }
    if (lineEnded && !CONTINUES.test(token)) finish();
    lineEnded = false;
    const add = (word?: string): void => {
      if (words.length === 0) start = index;
      if (word) words.push(word);
      end = index + token.length;
    };
    if (token === "(" || token === "[" || token === "{") {
      const isWhole = staysWhole();
      const splits = !isWhole && (token === "{" || (token === "[" && LEADS_TO_LIST.test(previous)));
      const opener = splits ? finish() : undefined;
      if (opener) opener.opens = true;
      if (token === "(" && /^[\p{L}_$]/u.test(previous)) calls.push(previous);
      if (!splits) add(token === "(" ? undefined : token);
      const isHead = token === "(" && !isWhole && /^(?:if|for|while)$/.test(previous) && !BARE_CONDITIONS.test(path);
      brackets.push({ splits, isWhole, isHead, opener });
    } else if (token === ")" || token === "]" || token === "}") {
      if (inner?.splits || inner?.isHead) finish();
      else add(token === ")" ? undefined : token);
      brackets.pop();
    } else if (token === ";" || token === ",") {
      // In Go, `if got := f(); got != want` is an assignment and then a condition.
      const keyword = token === ";" && words[0] === "if" && words.includes(":=") ? words.shift() : undefined;
      if (inner ? inner.splits : token === ";") finish();
      if (keyword) add(keyword);
    } else if (token === "=>" && !staysWhole()) finish();
    else add(token === "\\" ? undefined : asWord(token));
    previous = token;
  }
  finish();
  return statements;
}

/** Of a very long line, only the statement itself. */
function linesAround(source: string, start: number, end: number): string {
  const [lead, rest] = [source.slice(Math.max(0, start - 160), start), source.slice(end, end + 160)];
  const before = lead.includes("\n") || start <= 160 ? lead.slice(lead.lastIndexOf("\n") + 1) : "";
  return (before + source.slice(start, end) + rest.split("\n", 1).join("")).replace(/\s+/g, " ").trim();
}

function asWord(token: string): string {
  if (!/^["'`]./s.test(token)) return token;
  return `"${token.replace(/^("""|'''|.)(.*)\1$/s, "$2").replace(/\\(?=["'`])/g, "")}"`;
}

function shapeOf(words: string[]): string {
  return words.map((word) => (word.startsWith('"') ? '""' : word)).join(" ");
}

export function isLiteral(word: string): boolean {
  return /^["\d]|^\/.|^(?:true|false|null|undefined|nil|none)$/i.test(word);
}

/** Also for each name between the braces of an import. */
export function isImport({ shape, parent }: Statement): boolean {
  const isName = /^(?:import|const)$/.test(parent?.shape ?? "");
  return (
    isName ||
    /^(?:import|from|use|package|mod)\b|(?:^|= (?:await )?)(?:require\w*|import) ""(?: \. \w+)*(?:$| \w+ = require)/.test(
      shape,
    )
  );
}
