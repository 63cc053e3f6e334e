// Rewrites the file given as the first argument, and kills itself before the nth file operation.
import fs from "node:fs";
import { replaceTail } from "../../../src/host/session-edit/rewrite-file.ts";

const [file, step] = process.argv.slice(2);
let remaining = Number(step);
for (const name of Object.keys(fs).filter((key) =>
  /^(copyFile|f?truncate|appendFile|write|fsync|rename|rm)Sync$/.test(key),
)) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (remaining-- === 0) process.kill(process.pid, "SIGKILL");
    return real(...args);
  };
}
replaceTail(file, [{ id: "a" }, { id: "b" }, { id: "c" }], 2, [{ id: "new" }]);
