export const goalViews = {};
