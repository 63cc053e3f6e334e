import type { SlashCommandInfo } from "@earendil-works/pi-coding-agent";
import type { Finding } from "../../base/systems.ts";

/** Pi numbers the commands that share a name (`goal:1`, `goal:2`), and the plain name stops working. */
export function rivalFindings(ours: readonly string[], all: readonly SlashCommandInfo[]): Finding[] {
  const plain = ({ name }: SlashCommandInfo): string => name.replace(/:\d+$/, "");
  const ownPath = all.find((command) => plain(command) === "sidekicks")?.sourceInfo.path;
  const shared = all.filter((command) => command.source === "extension" && ours.includes(plain(command)));
  const rivals = shared.filter(({ sourceInfo }) => sourceInfo.path !== ownPath);
  return [...Map.groupBy(rivals, ({ sourceInfo }) => sourceInfo.path)].map(([path, group]) => {
    const installed = group.find(({ sourceInfo }) => sourceInfo.origin === "package")?.sourceInfo.source;
    const names = group.map(plain);
    const own = shared.filter((command) => command.sourceInfo.path === ownPath && names.includes(plain(command)));
    const remove = installed
      ? `Run "pi remove ${installed}", then restart Pi.`
      : "Stop loading that extension, then /reload.";
    return {
      problem: `${installed ?? path} also registers ${listed(names)}.`,
      fix: `${remove} Until then, type ${listed(own.map(({ name }) => name))} for pi-sidekicks, or ${listed(group.map(({ name }) => name))} for the other.`,
    };
  });
}

function listed(commands: readonly string[]): string {
  return commands.map((name) => `/${name}`).join(", ");
}
