import { describe } from "node:test";
import { calling } from "./calling.js";
import { embedding } from "./embedding.js";
import { privacy } from "./privacy.js";
import { talking } from "./talking.js";

export function webChat() {
  for (const suite of [talking, privacy, embedding, calling]) describe(suite.name, suite);
}
