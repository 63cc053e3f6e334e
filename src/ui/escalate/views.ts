import { ConsultationsPanel } from "./consultations-panel.tsx";
import { OracleProgress } from "./oracle-progress.tsx";
import { ReportCard } from "./report-card.tsx";

export const escalateViews = { ConsultationsPanel, OracleProgress, ReportCard };
