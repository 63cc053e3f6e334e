import { expect, test } from "vitest";
import { usePi } from "../../support/harness.ts";
import { byModel, inTurn } from "../../support/model-server.ts";
import { startSession } from "../../support/pi-session.ts";
import { answer, sideSettings } from "./fixtures.ts";

test("a model that the user picked in a Pi without the suite is their own, whatever was routed before", async () => {
  const { pi, server, workspace, restart } = await usePi({
    models: { picked: {} },
    settings: sideSettings({ modules: { modelRouter: true } }, { heavy: { model: "scripted/oracle" } }),
    script: byModel({ small: inTurn(answer([], "heavy"), answer([], "default")) }),
  });
  await pi.send("design the system");
  const resume = pi.session.sessionFile;
  await pi.stop();
  const bare = await startSession(workspace, { resume, bare: true });
  await bare.session.setModel(bare.session.modelRuntime.getModel("scripted", "picked")!);
  await bare.send("carry on with it");
  await bare.stop();
  await (await restart(resume)).send("rename a variable");
  expect(server.requests.map(({ model }) => model)).toEqual(["small", "oracle", "picked", "small", "picked"]);
});
