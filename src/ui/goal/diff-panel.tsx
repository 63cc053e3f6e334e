import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { errorText } from "../../base/text/plain.ts";
import type { FileChange } from "../../engine/shared/git/file-change.ts";
import { useKeys, useStep } from "../kit/hooks.ts";
import { type Tone, useHost } from "../kit/host.ts";
import { type Hint, Panel, useHints, usePanelBody } from "../kit/panel.tsx";
import { Line, Span } from "../kit/text.tsx";

interface Props {
  title: string;
  /** Missing until they are known. */
  files?: readonly FileChange[];
  lines: (file: FileChange) => Promise<readonly string[]>;
  onUndo?: () => void;
  onClose: () => void;
}

const TONES: Record<string, Tone> = { "+": "toolDiffAdded", "-": "toolDiffRemoved", " ": "toolDiffContext" };

/** One file's patch at a time. Only the lines in view are laid out, so a long patch scrolls as fast as a short one. */
export function DiffPanel({ title, files, lines, onUndo, onClose }: Props): ReactNode {
  const { isAction, isKey, oneLine, truncate, wrap } = useHost();
  const hint = useHints();
  const hints: Hint[] = [
    hint.move("scroll"),
    ["←→", "file"],
    ...(onUndo ? [["u", "undo"] as const] : []),
    hint.cancel("back"),
  ];
  const body = usePanelBody(hints);
  const [{ index, top }, goTo] = useState({ index: 0, top: 0 });
  const file = files?.[index];
  const patch = usePatch(file, lines);
  const height = body.rows - 1;
  const rowsOf = (line: string): readonly string[] => wrap(line.slice(1, height * body.columns), body.columns - 1);
  const shown: ReactNode[] = [];
  let end = top;
  for (const line of patch.slice(top, top + height)) {
    const tone = TONES[line.charAt(0)];
    const rows = tone
      ? rowsOf(line).map((row, at) => (at === 0 ? line.charAt(0) : " ") + row)
      : wrap(line, body.columns);
    if (shown.length > 0 && shown.length + rows.length > height) break;
    shown.push(
      ...(rows.length > 0 ? rows : [line]).map((row, at) => (
        <Line key={`${end} ${at}`}>
          <Span tone={tone ?? "dim"}>{row}</Span>
        </Line>
      )),
    );
    end++;
  }
  const step = useStep(Math.max(1, end - top));
  useKeys((data) => {
    const turn = isKey(data, "right") ? 1 : isKey(data, "left") ? -1 : 0;
    const delta = step(data);
    if (isAction(data, "tui.select.cancel")) onClose();
    else if (isKey(data, "u")) onUndo?.();
    else if (turn !== 0 && files?.length) goTo({ index: (index + turn + files.length) % files.length, top: 0 });
    else if (delta < 0 || (delta > 0 && end < patch.length)) goTo({ index, top: Math.max(0, top + delta) });
  });
  const place = top > 0 || end < patch.length ? ` · ${top + 1}-${end}/${patch.length}` : "";
  const note = file ? `${index + 1}/${files?.length}${place}` : "";
  return (
    <Panel title={truncate(oneLine(title), Math.max(4, body.columns - note.length - 5))} note={note} hints={hints}>
      <Line aside={file && <LineCounts files={[file]} />}>
        <Span bold>{file ? file.path : files ? "No file changed" : "…"}</Span>
        <Span tone="muted">{file && file.kind !== "changed" && ` ${file.kind}`}</Span>
      </Line>
      {shown.slice(0, height)}
    </Panel>
  );
}

function usePatch(file: FileChange | undefined, lines: Props["lines"]): readonly string[] {
  const [loaded, setLoaded] = useState<{ file: FileChange; patch: readonly string[] }>();
  const load = useEffectEvent(lines);
  useEffect(() => {
    let wanted = true;
    if (file) {
      void load(file)
        .catch((error: unknown) => [`The patch cannot be read: ${errorText(error)}`])
        .then((patch) => wanted && setLoaded({ file, patch }));
    }
    return () => void (wanted = false);
  }, [file]);
  return loaded && loaded.file === file ? loaded.patch : [];
}

export function LineCounts({ files }: { files: readonly FileChange[] }): ReactNode {
  if (files.length === 0) return <Span tone="dim">no change</Span>;
  const sum = (side: "added" | "removed"): number => files.reduce((all, { lines }) => all + (lines?.[side] ?? 0), 0);
  if (!files.some(({ lines }) => lines)) return <Span tone="muted">binary</Span>;
  return (
    <>
      <Span tone="toolDiffAdded">{`+${sum("added")}`}</Span> <Span tone="toolDiffRemoved">{`-${sum("removed")}`}</Span>
    </>
  );
}
