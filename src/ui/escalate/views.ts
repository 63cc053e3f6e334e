export const escalateViews = {};
