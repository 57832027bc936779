// Knowledge bases, made through the API.
import { until } from "./recado.js";

export const priceRows = (count) =>
  Array.from({ length: count }, (_, row) => `Treatment number ${row} takes half an hour and costs $${row + 20}.`);

/** Too long for a prompt, so the agent must search it. */
export const LONG_LIST = `## Cosmetic\n\nWhitening costs $180.\n\n## Other\n\n${priceRows(320).join("\n")}`;

/** Gives the clinic's binding a base with these documents, once they have been read. */
export async function addBase({ api, binding }, name, bodies) {
  const base = await api("POST", "/v1/knowledge-bases", { name });
  const documents = [];
  for (const body of bodies) documents.push(await api("POST", `/v1/knowledge-bases/${base.id}/documents`, body));
  await until("the documents", async () => !(await api("GET", `/v1/knowledge-bases/${base.id}`)).documents.processing);
  const { knowledge_base_ids } = await api("GET", `/v1/agent-bindings/${binding.id}`);
  await api("PATCH", `/v1/agent-bindings/${binding.id}`, { knowledge_base_ids: [base.id, ...knowledge_base_ids] });
  return { base, documents };
}
