import { after, describe } from "node:test";
import { actions } from "./suite/actions.js";
import { alerts } from "./suite/alerts.js";
import { appearance } from "./suite/appearance.js";
import { building } from "./suite/building.js";
import { channels } from "./suite/channels.js";
import { emergencies } from "./suite/emergencies.js";
import { finding } from "./suite/finding.js";
import { inbox } from "./suite/inbox.js";
import { knowledge } from "./suite/knowledge.js";
import { loading } from "./suite/loading.js";
import { notifications } from "./suite/notifications.js";
import { numbers } from "./suite/numbers.js";
import { reading } from "./suite/reading.js";
import { rich } from "./suite/rich.js";
import { safety } from "./suite/safety.js";
import { sending } from "./suite/sending.js";
import { signup } from "./suite/signup.js";
import { tasks } from "./suite/tasks.js";
import { webChat } from "./suite/web-chat/index.js";
import { writingFirst } from "./suite/writing-first.js";
import { people } from "./suite/people.js";
import { agency } from "./suite/agency.js";
import { newClients } from "./suite/new-clients.js";
import { editing } from "./suite/editing.js";
import { stop } from "./world.js";

describe("the portal", () => {
  after(stop);
  const frontDesk = [inbox, finding, reading, emergencies, actions, sending, tasks, alerts, notifications];
  const whatsapp = [writingFirst, rich, numbers, signup];
  const running = [people, agency, newClients];
  const throughout = [loading, safety, appearance];
  const suites = [
    building,
    editing,
    knowledge,
    ...frontDesk,
    ...whatsapp,
    channels,
    webChat,
    ...running,
    ...throughout,
  ];
  for (const suite of suites) describe(suite.name, suite);
});
