export function editing() {}
