import { changes } from "./editing/changes.js";
import { releases } from "./editing/releases.js";
import { settings } from "./editing/settings.js";
import { tools } from "./editing/tools.js";

export function editing() {
  for (const part of [changes, releases, tools, settings]) part();
}
