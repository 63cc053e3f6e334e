// Written for the codemode of Pi 0.99.1 to 1.10.0, whose `models.*` calls cost money and reach no tool hook.

/** Pi wants this line first. */
const OPTIONS_LINE = /^[ \t]*\/\/ @options:.*\n/;

/** Wraps a script so that each use of `models` throws `reason`. The global cannot be replaced, so it is shadowed. */
export function withoutModels(script: string, reason: string): string {
  const options = OPTIONS_LINE.exec(script)?.[0] ?? "";
  const refusing = `new Proxy({}, { get() { throw new Error(${JSON.stringify(reason)}); } })`;
  const body = `async (globalThis) => { ${script.slice(options.length)}\n}`;
  return `${options}return ((models) => (${body})({ __proto__: globalThis, get models() { return models; } }))(${refusing});`;
}
