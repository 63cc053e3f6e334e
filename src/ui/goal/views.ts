import { GoalPanel } from "./goal-panel.tsx";
import { GoalWidget } from "./goal-widget.tsx";
import { GoalsPanel } from "./goals-panel.tsx";
import { GoalReport } from "./report-panel.tsx";
import { GoalReview } from "./review-panel.tsx";
import { GoalSessions } from "./sessions-panel.tsx";
import { GoalSteps } from "./steps-panel.tsx";

export const goalViews = { GoalPanel, GoalReport, GoalReview, GoalSessions, GoalsPanel, GoalSteps, GoalWidget };
