import assert from "node:assert/strict";
import { test } from "node:test";
import { total } from "../src/cart.js";

test("a 10% coupon takes off 10%", () => {
  assert.equal(total([{ cents: 500, count: 2 }], { percent: 10 }), 900);
});
