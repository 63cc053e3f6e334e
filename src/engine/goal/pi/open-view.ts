import { openPanel, type PropsOf, type ViewName } from "../../../host/screen/show.ts";
import type { Connection } from "./connection.ts";

export async function open<N extends ViewName, R = void>(
  { suite, panelOpen }: Connection,
  name: N,
  props: (close: (result?: R) => void) => PropsOf<N>,
): Promise<R | undefined> {
  const { session } = suite;
  panelOpen.set(true);
  return session.scope
    .wait(openPanel<N, R>(session, name, props))
    .finally(session.scope.guard(() => panelOpen.set(false)));
}
