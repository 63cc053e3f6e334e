import { block } from "../../base/settings/schema.ts";
import { flag } from "../../base/settings/values.ts";

/** The `qq` block of settings.json. */
export const QQ_SETTINGS = block({ countdown: flag(true) });
