import type { ProviderHeaders, ProviderResponse } from "@earendil-works/pi-ai";
import type { ExtensionAPI, MarkdownTransformer, ToolDefinition } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import type { Clock } from "../base/clock.ts";
import type { SystemHelp, SystemName, SystemReport } from "../base/systems.ts";
import type { UiBundle } from "../base/view-contracts.ts";
import type { SessionLocks } from "./session/locks.ts";
import type { Entries } from "./session/entries.ts";
import type { Handoff } from "./handoff/transfer.ts";
import type { Neighbours } from "./session/neighbours.ts";
import type { SessionBase } from "./session/base.ts";
import type { ShellWatch } from "./tools/shell.ts";
import type { ViewName } from "./screen/show.ts";

/** What the systems share. One is built for each Pi session, and ends with it. */
export interface Session extends SessionBase {
  readonly clock: Clock;
  /** The repository that Pi works in, or else its folder. */
  readonly project: string;
  /** The folder that exists while the project has goals that the user has not looked at. */
  goalNews(agentDir: string): string;
  /** The folder that changes whenever a goal goes to the background. */
  goalQueue(agentDir: string): string;
  readonly entries: Entries;
  readonly handoff: Handoff;
  readonly locks: SessionLocks;
  readonly shell: ShellWatch;
  readonly neighbours: Neighbours;
  /** Resolves once `ctx` exists. After a reload or a resume, Pi calls renderers earlier than that. */
  readonly started: Promise<void>;
  /** The headers of the latest main request to each provider. */
  readonly mainHeaders: ReadonlyMap<string, ProviderHeaders>;
  /** The status and headers that answered the latest main request, for `readFailure`. A WebSocket gives none. */
  readonly mainResponse: ProviderResponse | undefined;
  /** The types of notes that are sent by themselves, and so never merged into the prompt before them. */
  readonly standaloneNotes: Set<string>;
  /** Wraps a dynamic import, so that its code loads on first use. `load` must not wait for another Lazy. */
  lazy<T>(load: () => Promise<T>): Lazy<T>;
  /** Loads Ink and the views, for screen/show.ts. */
  loadUi(): Promise<UiBundle>;
  /** A passive view for a message or entry renderer, with the props that were stored. */
  card(view: ViewName, data: unknown): Component;
}

/** One system's view of the session. */
export interface Suite {
  /** Pi's API. Hooks, commands and tools registered through it obey `sidekicks.<system>: false`. */
  readonly pi: ExtensionAPI;
  readonly session: Session;
  /** Supplies the system's part of /sidekicks. */
  describeWith(report: () => Promise<SystemReport>): void;
  /** Supplies what `help` alone after one of the system's commands shows, in place of running it. */
  helpWith(load: () => Promise<SystemHelp>): void;
}

export interface Lazy<T> {
  get(): Promise<T>;
  /** The value if it has loaded, for hooks that have nothing to do before then. */
  readonly loaded: T | undefined;
}

export interface SystemEntry {
  enabled: boolean;
  commands: string[];
  tools: ToolDefinition[];
  report?: () => Promise<SystemReport>;
  help?: Lazy<SystemHelp>;
  transform?: MarkdownTransformer;
}

export type Systems = ReadonlyMap<SystemName, SystemEntry>;
