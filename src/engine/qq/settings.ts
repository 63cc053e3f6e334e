import { block } from "../settings/schema.ts";
import { flag } from "../settings/values.ts";

/** The `qq` block of settings.json. */
export const QQ_SETTINGS = block({ countdown: flag(true) });
