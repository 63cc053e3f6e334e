import { parseArguments } from "../../engine/goal/input/arguments.ts";
import type { Driver } from "../../engine/goal/pi/driver.ts";
import { awaitOutcome } from "../../engine/goal/pi/headless.ts";
import { perform } from "../../engine/goal/pi/requests.ts";
import { isLive } from "../../engine/goal/goal.ts";
import { refuse } from "../../host/screen/output.ts";

export async function runCommand(driver: Driver, args: string): Promise<void> {
  const { ctx, scope } = driver.suite.session;
  const request = parseArguments(args);
  const refusal = await scope.wait(perform(driver, request));
  if (refusal) {
    const worthKeeping = request.kind === "invalid" || request.kind === "start" || /\S\s+\S/.test(args);
    refuse(ctx, refusal.reason, refusal.keep ?? (worthKeeping ? `/goal ${args}` : undefined));
  } else if (!ctx.hasUI && isLive(driver.goal)) await awaitOutcome(driver);
}
