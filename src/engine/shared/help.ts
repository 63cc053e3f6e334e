import type { CommandHelp, HelpRow } from "../../base/systems.ts";

export interface HelpSection {
  /** Empty for the forms, which come first. */
  heading: string;
  rows: readonly HelpRow[];
}

/** The help of one command or of several, as one page. */
export function helpSections(helps: readonly CommandHelp[]): HelpSection[] {
  const rowsOf = (part: keyof CommandHelp): HelpRow[] => [
    ...new Map(helps.flatMap((help) => help[part] ?? []).map((row) => [row.join("\n"), row])).values(),
  ];
  return [
    { heading: "", rows: rowsOf("forms") },
    { heading: "Flags", rows: rowsOf("flags") },
    { heading: "Keys", rows: rowsOf("keys") },
  ].filter(({ rows }) => rows.length > 0);
}

export function describeHelp(sections: readonly HelpSection[]): string {
  const width = Math.max(...sections.flatMap(({ rows }) => rows.map(([form]) => form.length)));
  return sections
    .map(({ heading, rows }) =>
      [heading, ...rows.map(([form, meaning]) => `${form.padEnd(width)}  ${meaning}`)].filter(Boolean).join("\n"),
    )
    .join("\n\n");
}
