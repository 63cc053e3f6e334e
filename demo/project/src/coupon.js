export function discounted(cents, coupon) {
  return coupon ? Math.round((cents * (100 - coupon.percent)) / 100) : cents;
}
