import { type Static, Type } from "typebox";

export const Lines = Type.Object({ added: Type.Number(), removed: Type.Number() });

export const FileChange = Type.Object({
  /** From the working directory. */
  path: Type.String(),
  kind: Type.Enum(["added", "changed", "deleted", "renamed"]),
  /** The earlier path of a renamed file. */
  from: Type.Optional(Type.String()),
  /** Missing for a binary or very large file. */
  lines: Type.Optional(Lines),
});
export type FileChange = Static<typeof FileChange>;
