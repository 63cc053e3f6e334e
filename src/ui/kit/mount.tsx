import { PassThrough, Writable } from "node:stream";
import { render, renderToString } from "ink";
import { Component, type ComponentType, type ReactNode } from "react";
import type { Host, Mounted, Size } from "../../base/view-contracts.ts";
import { measureWith } from "../ink/string-width.ts";
import { HostContext } from "./host.ts";
import { Line, Span } from "./text.tsx";

interface ErrorBoundaryProps {
  children: ReactNode;
  /** An error that React cannot catch, from a key handler. */
  error?: Error;
  onError?: (error: Error) => void;
}

class ErrorBoundary extends Component<ErrorBoundaryProps, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: unknown): { error: Error } {
    return { error: asError(error) };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onError?.(asError(error));
  }

  override render(): ReactNode {
    const error = this.state.error ?? this.props.error;
    if (!error) return this.props.children;
    return (
      <Line>
        <Span tone="error">pi-sidekicks could not draw this view: {error.message}</Span>
      </Line>
    );
  }
}

function asError(error: unknown): Error {
  return error instanceof Error ? error : new Error(String(error));
}

/** Runs a view on in-memory streams. Ink never touches the real terminal. */
export function mount<P extends object>(
  View: ComponentType<P>,
  props: P,
  host: Host,
  initialSize: Size,
  onFrame: () => void,
): Mounted {
  measureWith(host.measure);
  let frame = "";
  let error: Error | undefined;
  let context = { ...host, ...initialSize };
  let live = true;
  const stdin = new PassThrough();
  // In debug mode each write is one whole frame.
  const sink = new Writable({
    decodeStrings: false,
    write(chunk: string, _encoding, done) {
      if (live && chunk !== frame) {
        frame = chunk;
        onFrame();
      }
      done();
    },
  });
  const stdout = Object.assign(sink, initialSize);
  const tree = (): ReactNode => (
    <HostContext value={context}>
      <ErrorBoundary error={error} onError={(caught) => (error = caught)}>
        <View {...props} />
      </ErrorBoundary>
    </HostContext>
  );
  const ink = render(tree(), {
    stdin: stdin as unknown as NodeJS.ReadStream,
    stdout: stdout as unknown as NodeJS.WriteStream,
    debug: true,
    interactive: true,
    patchConsole: false,
    exitOnCtrlC: false,
    isScreenReaderEnabled: false,
  });
  return {
    lines: () => splitFrame(frame),
    failed: () => error !== undefined,
    refresh: (size) => {
      context = { ...host, ...size };
      Object.assign(stdout, size);
      ink.rerender(tree());
    },
    press: (data) => {
      try {
        stdin.emit("data", data);
      } catch (caught) {
        error = asError(caught);
      }
      // Flushes the key's state changes, so that the next key in the same chunk sees them. If the key closed the
      // view, this would mount it again.
      if (live) ink.rerender(tree());
    },
    unmount: () => {
      live = false;
      ink.unmount();
    },
  };
}

/** Draws a passive view once. */
export function draw<P extends object>(View: ComponentType<P>, props: P, host: Host, size: Size): string[] {
  measureWith(host.measure);
  const tree = (
    <HostContext value={{ ...host, ...size }}>
      <ErrorBoundary>
        <View {...props} />
      </ErrorBoundary>
    </HostContext>
  );
  return splitFrame(renderToString(tree, { columns: size.columns }));
}

function splitFrame(frame: string): string[] {
  return frame === "" ? [] : frame.split("\n");
}
