// Side questions while the session file takes no write.
import fs from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { usePi, useWorkspace } from "../../support/harness.ts";
import { startRpc } from "../../support/pi-process.ts";
import { takeFolderAway } from "../host/support.ts";
import { fileText, sides, status, texts } from "./support.ts";

/** Returns the function that mends the disk, and gives the suite time to notice. */
function breakDisk(pi) {
  const bringBack = takeFolderAway(pi);
  return async () => {
    bringBack();
    await pi.clock.advance(10_000);
  };
}

const diskErrors = (pi) => pi.notices.filter((notice) => notice.includes("ENOENT"));

test("a /btw answer arrives, and its cost is written later", async () => {
  const { pi, workspace } = await usePi({ script: sides() });
  await pi.send("hello");
  const mend = breakDisk(pi);
  await pi.send("/btw one");
  expect([diskErrors(pi).length, pi.notices.at(-1)]).toEqual([1, "SIDE-ANSWER"]);
  await mend();
  expect(pi.cost()).toBeCloseTo(workspace.bill(), 10);
});

test("a question that cannot be stored is not asked, and can be asked again", async () => {
  const { pi, server } = await usePi({ script: sides() });
  await pi.send("hello");
  const mend = breakDisk(pi);
  await pi.send("/qq one");
  expect([diskErrors(pi).length, status(pi), server.requests.length]).toEqual([1, undefined, 1]);
  await mend();
  await pi.send("/qq one");
  expect(status(pi)).toBe("qq · thread · no tools");
});

test("a merge is stored once the disk works, so a restart does not reopen the thread", async () => {
  const { pi, restart } = await usePi({ script: sides() });
  for (const line of ["hello", "/qq one"]) await pi.send(line);
  const mend = breakDisk(pi);
  await pi.send("/merge");
  expect(diskErrors(pi)).toHaveLength(1);
  await mend();
  expect(status(await restart())).toBeUndefined();
});

test("when the disk fails as a side answer ends, the status is true and /nvm works later", async () => {
  let mend!: () => Promise<void>;
  const { pi, server } = await usePi({ script: sides(() => ((mend = breakDisk(pi)), "SIDE-ANSWER")) });
  for (const line of ["hello", "/qq SECRET"]) await pi.send(line);
  await expect.poll(() => status(pi)).toContain("thread");
  // Pi itself reports that it could not store the answer.
  expect(pi.errors.splice(0)).toEqual([expect.stringContaining("ENOENT")]);
  await mend();
  await pi.send("/nvm");
  await pi.send("next");
  expect(texts(server.requests.at(-1)!)).toEqual(["hello", "main answer", "next"]);
  expect(fileText(pi)).not.toContain("SECRET");
});

test("a thread that the disk would not drop goes once it works, with no notice for each try", async () => {
  const { pi } = await usePi({ script: sides() });
  for (const line of ["hello", "/qq SECRET"]) await pi.send(line);
  const mend = breakDisk(pi);
  await pi.send("/nvm");
  const told = pi.notices.length;
  await pi.advance(60_000);
  expect([status(pi), pi.notices.length]).toEqual(["qq · thread · no tools", told]);
  await mend();
  await expect.poll(() => status(pi)).toBeUndefined();
  expect(fileText(pi)).not.toContain("SECRET");
});

test.each(["/qq more", "/merge", "a message"])("%s keeps a thread that was waiting to be dropped", async (line) => {
  const { pi } = await usePi({ script: sides() });
  for (const each of ["hello", "/qq SECRET"]) await pi.send(each);
  const bringBack = takeFolderAway(pi);
  await pi.send("/nvm");
  bringBack();
  await pi.send(line);
  await pi.advance(60_000);
  expect(fileText(pi)).toContain("SECRET");
});

test("a rewind that a full disk cuts short leaves no part of a line", async () => {
  const { pi } = await usePi({ script: sides() });
  for (const line of ["hello", "/qq one"]) await pi.send(line);
  const before = fileText(pi);
  const full = () => {
    throw new Error("ENOSPC");
  };
  onTestFinished(() => void vi.restoreAllMocks());
  vi.spyOn(fs, "copyFileSync").mockImplementation(full);
  vi.spyOn(pi.session.sessionManager, "appendCustomEntry").mockImplementation(() => {
    fs.appendFileSync(pi.session.sessionFile!, '{"type":"cus');
    return full();
  });
  await pi.send("/nvm");
  expect(fileText(pi)).toBe(before);
});

test("a question that fails, and cannot be rewound, still says why and goes back to the editor", async () => {
  const workspace = await useWorkspace();
  const rpc = await startRpc(workspace);
  await rpc.run("hello");
  const [sessionFile] = workspace.sessionFiles();
  workspace.server.script = () => (takeFolderAway({ session: { sessionFile } }), { status: 400 });
  await rpc.prompt("/qq my long question");
  await expect.poll(() => rpc.notices().join()).toMatch(/got no answer.*\/nvm tries again/);
  expect(rpc.events.find(({ method }) => method === "set_editor_text").text).toBe("/qq my long question");
});
