// The entry of dist/ui.js, which src/index.ts hands to the host.
import { escalateViews } from "./escalate/views.ts";
import { goalViews } from "./goal/views.ts";
import { CostPanel } from "./overview/cost-panel.tsx";
import { HelpPanel } from "./overview/help-panel.tsx";
import { OverviewPanel } from "./overview/overview-panel.tsx";
import { ModelPicker } from "./picker/model-picker.tsx";
import { qqViews } from "./qq/views.ts";
import { scoutViews } from "./scout/views.ts";

export { draw, mount } from "./kit/mount.tsx";
export const views = {
  CostPanel,
  HelpPanel,
  ModelPicker,
  OverviewPanel,
  ...escalateViews,
  ...qqViews,
  ...goalViews,
  ...scoutViews,
};

type AllViews = typeof views;

declare module "../base/view-contracts.ts" {
  interface Views extends AllViews {}
}
