import { expect, test } from "vitest";
import { usePi } from "../support/harness.ts";

test("/sidekicks names a mistyped switch, and sends nothing to the model", async () => {
  const { pi, server } = await usePi({ settings: { sidekicks: { scuot: false, goal: "no" } } });
  await pi.send("/sidekicks");
  expect(pi.notices.at(-1)).toContain('"sidekicks.scuot" is unknown');
  expect(pi.notices.at(-1)).toContain('"sidekicks.goal" is not true or false');
  await pi.send("hello");
  expect(server.requests.map(({ last }) => last.text)).toEqual(["hello"]);
});
