export const scoutViews = {};
