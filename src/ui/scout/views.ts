import { RolesPanel } from "./roles-panel.tsx";
import { ScoutPanel } from "./scout-panel.tsx";
import { ScoutStatus } from "./scout-status.tsx";

export const scoutViews = { RolesPanel, ScoutPanel, ScoutStatus };
