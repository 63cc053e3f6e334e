/** What the scripted model understands, in the order of the tour. */
export const LINES = {
  scout: "How should coupon prices be rounded?",
  escalate: "/escalate Why is the total too low?",
  followUp: "/oracle --continue Which of the two should go?",
  qq: "/qq Why count in cents?",
  goal: '/goal --verify "node --test" 1. Fix the bug 2. Add a test 3. Update the README',
  steps: "/goals diff last",
  review: "/oracle --diff",
  fix: "/oracle --fix 1",
  recheck: "/oracle --recheck",
  tasks: "/goal --tasks TODO.md",
  background: '/goal --background --max-cost 1 --verify "node --test" Write a changelog',
  apply: "/goals apply last",
};
