export function people() {}
