// The data of task files. The schemas are also the stored form.
import { type Static, Type } from "typebox";

const { Optional } = Type;
const text = Type.String();

export const MOST_TASKS = 500;

/** A task as its step remembers it, whatever becomes of the file. */
export const Task = Type.Object({
  /** Such as `T001` or `2.1`. */
  id: Optional(text),
  /** Without the id. */
  title: text,
  /** The headings and parent tasks above it. */
  heading: text,
  /** How many earlier tasks have the same heading and title. */
  twins: Type.Integer(),
  details: text,
  optional: Type.Boolean(),
  /** What the file has in the place of a tick, such as a space or `false`. */
  mark: text,
});
export type Task = Static<typeof Task>;

/** A task as the file has it now. */
export interface FileTask extends Task {
  /** Its id and title, as written. */
  text: string;
  done: boolean;
  /** A parent is no step: the tasks inside it are. */
  isParent: boolean;
  /** Where `mark` is in the file's text, and what replaces it once the task is done. */
  box?: { at: number; tick: string };
}

/** What the reader of one format finds. */
export type FoundTask = Omit<FileTask, "twins">;

export function isOpen({ done, isParent }: FoundTask): boolean {
  return !done && !isParent;
}

/** The file whose tasks are a goal's steps. */
export const TaskFile = Type.Object({
  /** From the goal's folder. */
  path: text,
  /** The part of a Taskmaster file that was read. */
  tag: Optional(text),
  /** The keys of the tasks that appeared while the model worked, and so are not the user's. */
  notTheUsers: Type.Array(text),
});
export type TaskFile = Static<typeof TaskFile>;

/** A file with open tasks that an objective merely names, as it was at the start. */
export const NamedFile = Type.Object({ path: text, text });
export type NamedFile = Static<typeof NamedFile>;
