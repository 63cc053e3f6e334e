import { type ReactNode, useState } from "react";
import { type LineEditor, useHost } from "./host.ts";
import { Line, Span } from "./text.tsx";

export interface TextField {
  value: string;
  editor: LineEditor;
  /** Applies a key or a paste. */
  handle: (data: string) => void;
}

export function useTextField(): TextField {
  const [editor] = useState(useHost().lineEditor);
  const [state, setState] = useState({ value: "" });
  const handle = (data: string): void => {
    editor.handle(data);
    // A new object even for the same text, since the caret may have moved.
    setState({ value: editor.value() });
  };
  return { value: state.value, editor, handle };
}

export function TextInput(props: { field: TextField; columns: number; placeholder: string }): ReactNode {
  const host = useHost();
  const prompt = props.columns > 3 ? "> " : "";
  const room = Math.max(1, props.columns - prompt.length);
  const { before, caret, after } = props.field.editor.layout(room);
  return (
    <Line>
      <Span tone="accent">{prompt}</Span>
      <Span>{before}</Span>
      {host.caret(host.oneLine(caret) || " ")}
      {props.field.value ? <Span>{after}</Span> : <Span tone="dim">{host.truncate(props.placeholder, room - 1)}</Span>}
    </Line>
  );
}
