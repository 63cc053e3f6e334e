import { chooseModel, rolesOf } from "../../engine/scout/roles/role-choice.ts";
import { describeRoles } from "../../engine/scout/roles/role-list.ts";
import type { Scout } from "../../engine/scout/scout.ts";
import { refuse, showText } from "../../host/screen/output.ts";
import { openPanel } from "../../host/screen/show.ts";
import type { Session } from "../../host/suite.ts";

export async function showRoles(session: Session, scout: Scout, args: string): Promise<void> {
  const { ctx } = session;
  if (args.trim()) return refuse(ctx, "/roles takes no arguments. Choose a role from its list.", `/roles ${args}`);
  if (ctx.mode !== "tui") return showText(ctx, describeRoles(rolesOf(session, scout)));
  const askRole = (initial?: string): Promise<string | undefined> => {
    const roles = rolesOf(session, scout);
    return session.scope.wait(
      openPanel<"RolesPanel", string>(session, "RolesPanel", (close) => ({ roles, initial, onDone: close })),
    );
  };
  for (let name = await askRole(); name !== undefined; name = await askRole(name))
    await chooseModel(session, scout, name);
}
