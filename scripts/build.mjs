// Bundles the Ink side into dist/ui.js, because Pi's loader cannot parse JSX.
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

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

await build({
  absWorkingDir: inProject(""),
  entryPoints: ["src/ui/index.ts"],
  outfile: "dist/ui.js",
  bundle: true,
  minify: true,
  format: "esm",
  platform: "node",
  target: "node22",
  jsx: "automatic",
  define: { "process.env.NODE_ENV": '"production"', "process.env.DEV": '"false"' },
  external: ["./devtools.js", "ws"],
  banner: { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' },
  plugins: [standIns],
  logLevel: "warning",
});
