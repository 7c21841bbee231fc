import assert from "node:assert/strict";
import test from "node:test";
import { total } from "../src/basket.js";

test("the total counts each item by its quantity", () => {
  assert.equal(total([{ cents: 250, quantity: 2 }]), 500);
});
