import { contentText } from "@earendil-works/pi-ai";
import { outcomeOf } from "../report/outcome.ts";
import { headlessEnding } from "../report/report.ts";
import { exitCode } from "../report/status.ts";
import { printResult } from "../../../host/screen/output.ts";
import type { Connection } from "./connection.ts";

/** Print and JSON mode exit when the command returns. This waits for the goal's end, in whichever session it comes. */
export async function awaitOutcome(first: Connection): Promise<void> {
  const connection = await first.succession.ending();
  if (connection) return report(connection);
  // Pi is shutting down, or the next session came up without the goal.
  process.exitCode = exitCode(undefined);
}

async function report({ suite, runtime }: Connection): Promise<void> {
  const { ctx, coordinator, scope } = suite.session;
  const status = runtime.status.get();
  const code = exitCode(status?.goal);
  const changes = status && (await scope.wait(runtime.host.proof.changes(status.goal)));
  const line = status && changes ? headlessEnding(status, changes) : "Goal cleared";
  const answer = runtime.storage
    .stored()
    ?.entries.map((entry) =>
      entry.type === "message" && entry.message.role === "assistant" ? contentText(entry.message.content) : "",
    )
    .findLast(Boolean);
  process.exitCode = code;
  // As the last message, it also keeps Pi from choosing an exit code by the model's last response.
  coordinator.deliver({
    customType: "pi-goal:outcome",
    content: line,
    display: true,
    details: status && changes ? outcomeOf(status, changes) : { exitCode: code },
  });
  if (ctx.mode === "print") await printResult(answer ? `${answer}\n\n${line}` : line);
}
