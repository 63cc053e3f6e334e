import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    globalSetup: ["test/support/build.ts"],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 15 } },
    // Importing Pi takes seconds, so a worker keeps it between files.
    isolate: false,
    maxWorkers: 2,
    // A provider's SDK logs this for each reply that a test makes malformed.
    onConsoleLog: (log) => !log.startsWith("Could not parse message into JSON"),
    env: { PI_OFFLINE: "1" },
  },
});
