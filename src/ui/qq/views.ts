export const qqViews = {};
