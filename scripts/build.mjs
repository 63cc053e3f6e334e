// Bundles the Ink side into dist/ui.js, because Pi's loader cannot parse JSX.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Ink's exit hook restores a terminal that it never owns here, and would add signal listeners to Pi.
const withoutExitHook = {
  name: "without-exit-hook",
  setup(bundler) {
    bundler.onResolve({ filter: /^signal-exit$/ }, ({ path }) => ({ path, namespace: "inert" }));
    bundler.onLoad({ filter: /./, namespace: "inert" }, () => ({ contents: "export default () => () => {};" }));
  },
};

await build({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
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
  plugins: [withoutExitHook],
  logLevel: "warning",
});
