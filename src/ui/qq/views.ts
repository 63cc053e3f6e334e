import { BtwCard } from "./btw-card.tsx";
import { BtwPanel } from "./btw-panel.tsx";
import { ThreadFooter } from "./thread-footer.tsx";
import { ThreadTitle } from "./thread-title.tsx";

export const qqViews = { BtwCard, BtwPanel, ThreadFooter, ThreadTitle };
