import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { call, extendsRequest, inTurn } from "../../support/model-server.ts";
import { escalate, mainCalls, useOracle } from "./support.ts";

test("the oracle investigates with four tools, and only its report comes back", async () => {
  const { pi, server, workspace } = await useOracle({
    main: inTurn("hi", mainCalls(escalate({ question: "Is total right?", context: "HANDOFF" }))),
    oracle: inTurn(
      {
        text: "PRIVATE_REMARK",
        thinking: "PRIVATE_THOUGHT",
        tools: [
          { name: "ls", args: {} },
          { name: "find", args: { pattern: "*.ts" } },
          { name: "grep", args: { pattern: "total" } },
        ],
      },
      call("read", { path: "src/cart.ts" }),
      "REPORT on src/cart.ts:2",
    ),
  });
  await pi.send("EARLIER_TALK");
  await pi.send("/escalate check the cart");

  const [first, , last] = server.to("oracle");
  expect(first.tools).toEqual(["read", "grep", "find", "ls"]);
  expect(first.messages.map(({ text }) => text)).toEqual([
    "<question>\nIs total right?\n</question>\n\n<context>\nHANDOFF\n</context>",
  ]);
  expect(first.raw).not.toContain("EARLIER_TALK");
  expect(last.messages.filter(({ role }) => role === "tool").map(({ text }) => text)).toEqual([
    "src/",
    "src/cart.ts",
    "src/cart.ts:2: export const total = 2;",
    "1: export const PRIVATE_EVIDENCE = 1;\n2: export const total = 2;",
  ]);

  await pi.send("thanks");
  const main = server.to("main");
  expect(main[1].last.text).toContain("check the cart");
  expect(main[2].last.text).toMatch(/REPORT on src\/cart.ts:2$/);
  expect(main[3].raw.match(/REPORT/g)).toHaveLength(1);
  expect(main.slice(1).every((request, index) => extendsRequest(main[index], request))).toBe(true);
  expect(readFileSync(pi.session.sessionFile!, "utf8")).not.toContain("PRIVATE_");
  expect(workspace.sessionFiles()).toHaveLength(1);
  expect(pi.session.model?.id).toBe("main");
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 9);
  expect(pi.notices.slice(0, 2)).toEqual([
    "Oracle: investigating with scripted/oracle · thinking high",
    "REPORT on src/cart.ts:2",
  ]);
});
