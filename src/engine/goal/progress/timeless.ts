// Takes times out of a tool call, so that two runs of a command with the same outcome compare equal.
const NUMBER = String.raw`\d{1,12}(?:[.,]\d{1,12})?`;
const UNIT = "(?:[nµμum]?s|(?:milli)?sec(?:ond)?s?|m(?:in(?:ute)?s?)?|h(?:ours?|rs?)?)";
const CLOCK = String.raw`\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,9})?(?: ?[ap]m\b|z\b|[+-]\d\d:?\d\d)?`;

const DATE = String.raw`\b\d{4}[-/]\d\d[-/]\d\d`;

/** What differs between two runs of the same command with the same outcome. */
const TIMES = new RegExp(
  [
    String.raw`${DATE}[t ]${CLOCK}`,
    // Not a line and column, which follow a file name and a colon.
    String.raw`(?<![\w:.])${CLOCK}`,
    String.raw`\b(?:${NUMBER} ?${UNIT} ?){1,4}(?![a-z])`,
    String.raw`(?=\d)(?<=(?:duration|elapsed|time|took)\w{0,12}\\?"?[:= ]{1,8})\d{1,19}(?:\.\d{1,19})?`,
    // Unix time, from seconds to nanoseconds.
    String.raw`\b[12]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?\b`,
    // Pi saves long output under a random name.
    String.raw`\bpi-[a-z]{1,12}-[0-9a-f]{8,32}\b`,
  ].join("|"),
  "gi",
);
/** In a result, a date is mostly today's. In an argument, it chooses what to work on. */
const DATES = new RegExp(DATE, "g");

export function timelessInput(input: object): string {
  return JSON.stringify(Object.entries(input).sort(([a], [b]) => (a < b ? -1 : 1))).replace(TIMES, "#");
}

export function timelessOutput(text: string): string {
  // A longer timing shifts the padding around it.
  return text.replace(TIMES, "#").replace(DATES, "#").replace(/ +/g, " ");
}
