import { OracleProgress } from "./oracle-progress.tsx";
import { ReportCard } from "./report-card.tsx";

export const escalateViews = { OracleProgress, ReportCard };
