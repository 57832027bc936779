export function agency() {}
