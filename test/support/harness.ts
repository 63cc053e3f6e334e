// What a test imports. Everything started here ends with the test.
import { expect, onTestFinished } from "vitest";
import { type SessionOptions, startSession } from "./pi-session.ts";
import { createWorkspace, type WorkspaceOptions } from "./workspace.ts";

/** The test fails if a request's turns do not alternate, unless Pi runs `bare`. */
export async function useWorkspace(options?: WorkspaceOptions & Pick<SessionOptions, "bare">) {
  const workspace = await createWorkspace(options);
  onTestFinished(async () => {
    await workspace.close();
    if (!options?.bare) expect(workspace.server.requests.flatMap(({ misorder }) => misorder ?? [])).toEqual([]);
  });
  return workspace;
}

/** Starts Pi in this process. The test fails if an extension error is raised. */
export async function usePi(options: WorkspaceOptions & SessionOptions = {}) {
  const workspace = await useWorkspace(options);
  const start = async (resume?: string) => {
    const started = await startSession(workspace, { ...options, resume });
    onTestFinished(() => {
      expect(started.errors).toEqual([]);
      expect(started.notices.filter((notice) => notice.includes("hit a bug"))).toEqual([]);
    });
    return started;
  };
  let latest = await start(options.resume);
  return {
    pi: latest,
    workspace,
    server: workspace.server,
    /** Quits Pi, and starts another on the same session file or on `file`. */
    restart: async (file?: string) => {
      const resume = file ?? latest.session.sessionFile;
      await latest.stop();
      return (latest = await start(resume));
    },
  };
}
