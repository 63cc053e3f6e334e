// The linter's rules for the layers of src. docs/dev/architecture.md has the same as a table.
import { readdirSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";

const SOURCE = resolve(import.meta.dirname, "../src");
const SYSTEMS = readdirSync(resolve(SOURCE, "commands"), { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== "overview")
  .map(({ name }) => name);

/** Each layer, with the layers whose code it may import. Types may also come from those under `types`. */
const LAYERS = {
  commands: { code: ["commands", "engine", "host", "base"], types: [] },
  engine: { code: ["engine", "host", "base"], types: [] },
  host: { code: ["host", "base"], types: [] },
  ui: { code: ["ui", "base"], types: ["engine"] },
  base: { code: ["base"], types: [] },
};

function placeOf(path) {
  const [layer, folder, part] = relative(SOURCE, path).split(sep);
  const system = SYSTEMS.find((name) => name === folder);
  return { layer, system, goalPart: layer === "engine" && system === "goal" ? part : undefined };
}

function faultOf(file, specifier, typesOnly) {
  const from = placeOf(file);
  const allowed = LAYERS[from.layer];
  if (!allowed) return undefined;
  if (specifier.startsWith("#")) return "Only index.ts loads the bundles, and it hands them over.";
  if (!specifier.startsWith(".")) {
    if (typesOnly) return undefined;
    if (/^(react|ink)$/.test(specifier) && from.layer !== "ui")
      return "Views load on first use, through host/screen/show.ts.";
    const pi = specifier.startsWith("@earendil-works/") && from.layer === "ui";
    return pi ? "This is bundled, and cannot load Pi. Views reach it through useHost()." : undefined;
  }
  const to = placeOf(resolve(dirname(file), specifier));
  if (to.system && to.system !== from.system && !file.endsWith(`ui${sep}index.ts`)) {
    return `Only ${to.system} imports this. Systems meet in the coordinator, or through what index.ts hands over.`;
  }
  if (from.goalPart && from.goalPart !== "pi" && !typesOnly && (to.layer === "host" || to.goalPart === "pi")) {
    return "In engine/goal only pi/ may use this code, so that the rest runs without Pi. Add it to runtime/ports.ts.";
  }
  if (allowed.code.includes(to.layer) || (typesOnly && allowed.types.includes(to.layer))) return undefined;
  return `${from.layer} may import ${allowed.types.includes(to.layer) ? "only types" : "nothing"} from ${to.layer}.`;
}

const layers = {
  create(context) {
    const check = (node) => {
      const typesOnly = node.type === "TSImportType" || node.importKind === "type" || node.exportKind === "type";
      const message = typeof node.source?.value === "string" && faultOf(context.filename, node.source.value, typesOnly);
      if (message) context.report({ node, message });
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      TSImportType: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};

const PI_OBJECT = /(^|\.)(pi|ctx|ui|tui|sessionManager|modelRegistry)$|\.getSettings\(\)$/;
const SESSION_END = /(^|\.)(closed|scope\.signal)\.(aborted|addEventListener)$/;
const OWN_TIME = /^(Date\.now|setTimeout|setInterval|setImmediate|AbortSignal\.timeout)$/;

const hostOnly = {
  create(context) {
    const refuse = (pattern, message, part) => (node) => {
      if (pattern.test(context.sourceCode.getText(part(node)))) context.report({ node, message });
    };
    return {
      TSAsExpression: refuse(PI_OBJECT, "Only src/host casts Pi's objects.", (node) => node.expression),
      MemberExpression: refuse(SESSION_END, "Use scope.task, scope.wait or scope.onEnd.", (node) => node),
      CallExpression: refuse(OWN_TIME, "Use the session's clock or scope, which tests advance.", (node) => node.callee),
    };
  },
};

export default { meta: { name: "sidekicks" }, rules: { layers, "host-only": hostOnly } };
