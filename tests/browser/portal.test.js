import { after, describe } from "node:test";
import { appearance } from "./suite/appearance.js";
import { building } from "./suite/building.js";
import { inbox } from "./suite/inbox.js";
import { safety } from "./suite/safety.js";
import { stop } from "./world.js";

describe("the portal", () => {
  after(stop);
  for (const suite of [building, inbox, safety, appearance]) describe(suite.name, suite);
});
