import { join } from "node:path";
import { expect, test } from "vitest";
import { readOracleFile, resolveOracle } from "../../../src/engine/escalate/settings.ts";
import { useTree } from "../shared/read-only/support.ts";

const read = (content) => readOracleFile(join(useTree({ "file.json": content }).root, "file.json"));

test.each([
  '{"model": "a/b/c", "reasoningLevel": "high"}',
  '{"model": "a/b/c"}',
  '\ufeff{\r\n  "model": "a/b/c",\r\n  "reasoningLevel": "High"\r\n}\r\n',
  '{"Model": " a/b/c ", "reasoninglevel ": " HIGH "}',
])("%j reads as the clean file", (content) => {
  expect(read(content)).toEqual({ kind: "saved", settings: { model: "a/b/c", reasoningLevel: "high" } });
});

test.each([
  ['{"model": "a/b",\n}', "it is not valid UTF-8 JSON (line 2 column 1)"],
  ["", "it is not valid UTF-8 JSON"],
  [Buffer.from('\ufeff{"model": "a/b"}', "utf16le"), "it is not valid UTF-8 JSON"],
  ["[]", "it is not a JSON object"],
  ['{"model": "a/b", "effort\\n": 1}', '"effort\\n" is unknown'],
  ['{"model": "a/b", "MODEL": "c/d"}', '"model" is given twice'],
  ["{}", '"model" must be "provider/model-id"'],
  ['{"model": "opus"}', '"model" must be "provider/model-id"'],
  ['{"model": "a/b", "reasoningLevel": "huge"}', '"reasoningLevel" is "huge", which is not one of off, minimal'],
])("%j is refused with its cause", (content, cause) => {
  expect(read(content)).toEqual({ kind: "invalid", cause: expect.stringContaining(cause) });
});

test("a missing file differs from one that cannot be read", () => {
  const { root } = useTree();
  expect(readOracleFile(join(root, "none"))).toEqual({ kind: "absent" });
  expect(readOracleFile(root)).toEqual({ kind: "invalid", cause: "it cannot be read (EISDIR)" });
});

const models = [
  { provider: "a", id: "deep/er", reasoning: true },
  { provider: "a", id: "plain", reasoning: false },
  { provider: "a", id: "auto", api: "pi-virtual" },
  { provider: "locked", id: "m", reasoning: true },
];
const resolve = (model, reasoningLevel) =>
  resolveOracle(
    { model, reasoningLevel },
    { getAll: () => models, getAvailable: () => models.filter((m) => m.provider === "a") },
  );

test.each(["a/deep/er", "A/Deep/er"])("%s resolves", (id) => {
  expect(resolve(id, "low")).toEqual({ kind: "ready", oracle: { model: models[0], level: "low" } });
});

test.each([
  ["a/deep", "high", 'Pi has no model "a/deep"'],
  ["a/auto", "off", "a/auto is a virtual model"],
  ["locked/m", "high", "locked has no credentials"],
  ["a/deep/er", "xhigh", 'no thinking level "xhigh", only off, minimal, low, medium, high'],
  ["a/plain", "high", 'no thinking level "high", only off'],
])("%s at %s is refused", (id, level, cause) => {
  expect(resolve(id, level)).toEqual({ kind: "invalid", cause: expect.stringContaining(cause) });
});
