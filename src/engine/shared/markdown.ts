import { Marked, type Token, type Tokens } from "@earendil-works/pi-tui";

const { Lexer } = new Marked();

/** The top-level blocks of a text, with their inline markup unread. None if the text nests too deeply for the lexer. */
export function blocksOf(markdown: string): Token[] {
  try {
    return new Lexer().blockTokens(markdown.replace(/\r\n?/g, "\n"));
  } catch {
    return [];
  }
}

export function isList(block: Token): block is Tokens.List {
  return block.type === "list";
}

export function isHeading(block: Token): block is Tokens.Heading {
  return block.type === "heading";
}

export function isComment({ type, raw }: Token): boolean {
  return type === "html" && raw.trimStart().startsWith("<!--");
}
