// What the host and the views know of each other. Neither imports the other.
import type { ThemeColor } from "@earendil-works/pi-coding-agent";
import type { Keybinding, KeyId } from "@earendil-works/pi-tui";
import type { ComponentType } from "react";

export type Tone = ThemeColor;

/** A one-line editor with Pi's own editing keys, pastes and undo. */
export interface LineEditor {
  value(): string;
  handle(data: string): void;
  /** The part that fits in `width`, split around the cell under the caret. */
  layout(width: number): { before: string; caret: string; after: string };
}

/** All that a component gets from Pi. */
export interface Host {
  readonly paint: (tone: Tone, text: string) => string;
  readonly bold: (text: string) => string;
  /** Marks the cell where the terminal's input-method cursor goes. */
  readonly caret: (cell: string) => string;
  /** Whether raw input is the key that the user has bound to an action. */
  readonly isAction: (data: string, action: Keybinding) => boolean;
  readonly isKey: (data: string, key: KeyId) => boolean;
  /** The key bound to an action, as a hint shows it. */
  readonly keyName: (action: Keybinding) => string;
  readonly filter: <T>(items: T[], query: string, text: (item: T) => string) => T[];
  readonly measure: (text: string) => number;
  readonly truncate: (text: string, width: number) => string;
  /** Breaks foreign text into safe lines. */
  readonly wrap: (text: string, width: number) => readonly string[];
  /** Renders foreign Markdown as styled lines. `numberCode` numbers the code blocks from 1. */
  readonly markdown: (text: string, width: number, numberCode?: boolean) => readonly string[];
  /** The code of each block in Markdown, in the order of those numbers. */
  readonly codeBlocks: (text: string) => string[];
  /** Makes foreign text safe, on one line. */
  readonly oneLine: (text: string) => string;
  readonly lineEditor: () => LineEditor;
}

/** The room that a view has. */
export interface Size {
  readonly columns: number;
  readonly rows: number;
  /** Set for a widget while a dialog, or a title on the editor, has the keys. Its own hints would be false then. */
  readonly covered?: boolean;
}

export interface Mounted {
  lines(): string[];
  /** Whether the view threw, and shows an error line in its place. */
  failed(): boolean;
  /** Draws again, for a new size or theme. */
  refresh(size: Size): void;
  press(data: string): void;
  unmount(): void;
}

/** Every view, by name. ui/index.ts declares the members. */
export interface Views {}

/** What dist/ui.js exports. */
export interface UiBundle {
  views: Views;
  mount(View: ComponentType<object>, props: object, host: Host, size: Size, onFrame: () => void): Mounted;
  draw(View: ComponentType<object>, props: object, host: Host, size: Size): string[];
}
