/** What the scripted model understands, in the order of the tour. */
export const LINES = {
  scout: "How should coupon prices be rounded?",
  escalate: "/escalate Why is the total too low?",
  qq: "/qq Why count in cents?",
  goal: '/goal --verify "node --test" Fix the coupon bug',
};
