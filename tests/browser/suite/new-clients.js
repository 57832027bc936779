export function newClients() {}
