import { discounted } from "./coupon.js";

/** The price of a cart, in cents. */
export function total(items, coupon) {
  const lines = items.map((item) => discounted(item.cents * item.count, coupon));
  const sum = lines.reduce((a, b) => a + b, 0);
  return discounted(sum, coupon);
}
