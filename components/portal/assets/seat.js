// Who this page was drawn for, and in which tenant. Another tab can sign this browser in elsewhere, so each request
// names the seat, and Recado refuses it in any other. A form has it as a field. The console is in no tenant.
export const { actor = "", tenant = "", session = "" } = document.body.dataset;

/** @type {Record<string, string>} */
export const SEAT = { "recado-seat": `${actor}/${tenant}` };
