import { GoalPanel } from "./goal-panel.tsx";
import { GoalWidget } from "./goal-widget.tsx";

export const goalViews = { GoalPanel, GoalWidget };
