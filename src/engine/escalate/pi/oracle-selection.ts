import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import {
  describeOracle,
  type Oracle,
  type OracleSettings,
  readOracleFile,
  resolveOracle,
  settingsOf,
} from "../settings.ts";
import { type ModelChoice, modelId, modelOptions } from "../../../base/models.ts";
import type { Finding } from "../../../base/systems.ts";
import { saveFile } from "../../../base/save-file.ts";
import { errorText } from "../../../base/text/plain.ts";
import { openPanel } from "../../../host/screen/show.ts";
import { NO_CREDENTIALS, refuse, returnToEditor, say } from "../../../host/screen/output.ts";
import type { Suite } from "../../../host/suite.ts";

type Chosen = { kind: "ready"; oracle: Oracle } | ({ kind: "unset" | "invalid" } & Finding);

/** Which model is the oracle: this session's choice, or else the saved one. */
export interface OracleSelection {
  /** The path of pi-escalate.json. */
  readonly file: string;
  readonly isPicking: boolean;
  /** The choice that was made for this session, if any. */
  readonly forSession: OracleSettings | undefined;
  /** Reads the file anew on every call. */
  current(): Chosen;
  /** Opens the picker, in the TUI. Resolves with whether a choice was applied. `offerSave` asks whether to keep it. */
  pick(offerSave?: boolean): Promise<boolean>;
  /** The oracle for a command, through the picker if none is set. With none, the user has been told why. */
  obtain(typed: string): Promise<Oracle | undefined>;
}

export const PICKER_OPEN = "The oracle settings are open. Finish or cancel them first.";
const OWN_ORACLE = "That is your main model, so it will check its own work. For another, run /escalate set.";

export function explain({ problem, fix }: Finding): string {
  return `${problem} ${fix}`;
}

export function createOracleSelection({ session }: Suite, carried?: OracleSettings): OracleSelection {
  const file = join(getAgentDir(), "pi-escalate.json");
  let override = carried;
  let isPicking = false;

  function current(): Chosen {
    const source = override ? ({ kind: "saved", settings: override } as const) : readOracleFile(file);
    if (source.kind === "absent") {
      const fix = `Run /escalate set in Pi's terminal UI, or write {"model": "provider/model-id"} to ${file}.`;
      return { kind: "unset", problem: "No oracle model is set.", fix };
    }
    const result = source.kind === "saved" ? resolveOracle(source.settings, session.ctx.modelRegistry) : source;
    if (result.kind === "ready") return result;
    return override
      ? { kind: "invalid", problem: `This session's oracle: ${result.cause}.`, fix: "Run /escalate set." }
      : { kind: "invalid", problem: `${file}: ${result.cause}.`, fix: "Correct it, or run /escalate set." };
  }

  async function pick(offerSave = false): Promise<boolean> {
    const { ctx } = session;
    const models = modelOptions(ctx.modelRegistry.getAvailable());
    if (models.length === 0) {
      refuse(ctx, NO_CREDENTIALS);
      return false;
    }
    const stored = readOracleFile(file);
    const saved = stored.kind === "saved" ? asChoice(stored.settings) : undefined;
    const now = current();
    isPicking = true;
    const panel = session.handoff.delay("the oracle's picker", () =>
      openPanel<"ModelPicker", ModelChoice & { save: boolean }>(session, "ModelPicker", (close) => ({
        subject: "Oracle",
        models,
        current: now.kind === "ready" ? asChoice(settingsOf(now.oracle)) : undefined,
        saved,
        offerSave: offerSave && now.kind !== "ready",
        onDone: close,
      })),
    );
    const picked = await session.scope.wait(panel.finally(() => (isPicking = false)));
    if (!picked) return false;
    return apply({ model: picked.model, reasoningLevel: picked.level as Oracle["level"] }, picked.save);
  }

  function apply(settings: OracleSettings, save: boolean): boolean {
    const { ctx } = session;
    // Models and credentials can change while the picker is open.
    const result = resolveOracle(settings, ctx.modelRegistry);
    if (result.kind === "invalid") {
      say(ctx, `The oracle is unchanged: ${result.cause}.`, "error");
      return false;
    }
    try {
      if (save) saveFile(file, `${JSON.stringify(settings, null, 2)}\n`, 0o600);
    } catch (error) {
      say(ctx, `The oracle is unchanged, since ${file} could not be saved: ${errorText(error)}`, "error");
      return false;
    }
    override = settings;
    const chosen = `Oracle: ${describeOracle(result.oracle)}, ${save ? "saved as the default" : "for this session"}.`;
    const isMainModel = ctx.model && modelId(ctx.model) === modelId(result.oracle.model);
    say(ctx, isMainModel ? `${chosen} ${OWN_ORACLE}` : chosen, isMainModel ? "warning" : "info");
    return true;
  }

  async function obtain(typed: string): Promise<Oracle | undefined> {
    const chosen = current();
    if (chosen.kind === "ready") return chosen.oracle;
    if (chosen.kind === "invalid" || session.ctx.mode !== "tui") refuse(session.ctx, explain(chosen), typed);
    else if (await pick(true)) return obtain(typed);
    else returnToEditor(session.ctx, typed);
    return undefined;
  }

  return {
    file,
    get isPicking() {
      return isPicking;
    },
    get forSession() {
      return override;
    },
    current,
    pick,
    obtain,
  };
}

function asChoice({ model, reasoningLevel }: OracleSettings): ModelChoice {
  return { model, level: reasoningLevel };
}
