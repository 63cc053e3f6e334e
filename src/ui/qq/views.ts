import { BtwPanel } from "./btw-panel.tsx";
import { ThreadFooter } from "./thread-footer.tsx";
import { ThreadTitle } from "./thread-title.tsx";

export const qqViews = { BtwPanel, ThreadFooter, ThreadTitle };
