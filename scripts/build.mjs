// Builds the two parts that Node loads without Pi's loader: the views, whose JSX that loader cannot parse, and the
// shared start-up code, which it would take too long to compile on a first start.
import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build, stop } from "esbuild";

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Puts the files of src/ui/ink in the place of the parts of Ink that have the same names. */
const standIns = {
  name: "stand-ins",
  setup(bundler) {
    bundler.onResolve({ filter: /^(signal-exit|string-width|\.\/output\.js)$/ }, ({ path }) => ({
      path: inProject(`src/ui/ink/${basename(path, ".js")}.ts`),
    }));
  },
};

const shared = { absWorkingDir: inProject(""), bundle: true, format: "esm", platform: "node", target: "node22" };

await build({ ...shared, entryPoints: ["src/host/session/create.ts"], outfile: "dist/session.js" });
await build({
  ...shared,
  entryPoints: ["src/ui/index.ts"],
  outfile: "dist/ui.js",
  minify: true,
  jsx: "automatic",
  define: { "process.env.NODE_ENV": '"production"', "process.env.DEV": '"false"' },
  external: ["./devtools.js", "ws"],
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  plugins: [standIns],
});
await stop();
// Written last, so that it also says that the build is whole.
writeFileSync(inProject("dist/version"), JSON.parse(readFileSync(inProject("package.json"), "utf8")).version);
