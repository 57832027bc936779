import { addChannel, addPage, callerSays, latestOn, pageHears, visitorWrites } from "./channels.js";
import { addBase, LONG_LIST } from "./library.js";
import { PLACE_PROMPT, addAccount, addPhoto, heardYesterday, schedule } from "./outbound.js";
import { FILES } from "./outside.js";
import { pagerTool, refundTool } from "./tools.js";
import { openClinic } from "./recado.js";

const byPath = (paths) => Object.fromEntries(paths.split(" ").map((path) => [path.replaceAll("/", "-"), path]));

/** Makes a tenant with some traffic. Gives its owner, and the path of every page by name. */
export async function furnish(recado, outside) {
  const lookup = {
    name: "find_order",
    description: "Finds the customer's last order.",
    url: `${outside.url}/erp/orders`,
  };
  const clinic = await openClinic(recado, outside, { prompt: PLACE_PROMPT, tools: [lookup, refundTool(outside)] });
  const { api, agent, binding, number } = clinic;
  const { base, documents } = await addBase(clinic, "Prices and services", [
    { title: "Price list", text: LONG_LIST },
    { question: "Do you see children?", answer: "Yes, from the age of three." },
    { filename: "logo.png", content_base64: FILES.photo[1].toString("base64") },
  ]);
  const owner = await clinic.newUser("Olga Example", "owner");
  const desk = await clinic.newUser("Dana Sample", "desk");
  await api("POST", "/v1/agent-tools", pagerTool(outside, "/pager/furnished"));
  await api("POST", "/v1/alerts", { name: "Dentist on call", reasons: ["urgency", "approval"], to: { tool: "pager" } });
  await api("POST", "/v1/alerts", { name: "Owner", reasons: ["urgency"], after_minutes: 10, to: { push: true } });
  await clinic.hears("12025550125", "Omar Demo", { type: "image", image: { id: "photo", caption: "My receipt" } });
  await clinic.hears("12025550125", "Omar Demo", "Is there parking?");
  const asking = await clinic.hears("12025550125", "Omar Demo", "I want my money back: 120");
  await clinic.hears("12025550121", "Marta Ejemplo", "Hi, are you open on Saturdays?");
  const handed = await clinic.hears("12025550121", "Marta Ejemplo", "May I speak to the manager?");
  await api("PATCH", `/v1/agent-threads/${handed.id}`, { assignee_id: desk.id });
  await owner.api("POST", `/v1/agent-threads/${handed.id}/notes`, { text: "She called last week about a crown." });
  await desk.api("POST", `/v1/agent-threads/${handed.id}/messages`, { text: "Hello Marta, how can I help?" });
  await clinic.hears("12025550122", "Tom Sample", "I want a refund");
  const booked = await clinic.hears("12025550123", "Lena Muster", "The first free time, please");
  await clinic.hears("12025550124", "Ana Prueba", "Good morning");
  await clinic.hears("12025550124", "Ana Prueba", "I need a check-up for my son. The first free time, please");
  const urgent = await clinic.hears(
    "12025550124",
    "Ana Prueba",
    "His face is very swollen now and he can't breathe well",
  );
  for (const sent of outside.sent.filter(({ to }) => to.endsWith("0124"))) await clinic.report(sent, "read");
  await api("POST", `/v1/agent-bindings/${binding.id}/chat`, {
    contact: "+12025550100",
    text: "The first free time, please",
  });
  await api("POST", `/v1/agents/${agent.id}/versions`, {
    system_prompt: "You are a receptionist.\nBe warm.",
    tools: ["sandbox.agenda.book"],
  });
  const [run] = (await api("GET", `/v1/agent-threads/${booked.id}/runs`)).data;
  const tool = (await api("GET", "/v1/agent-tools")).data.find(({ slug }) => slug === lookup.name);
  const [gap] = (await api("GET", "/v1/knowledge-gaps")).data;
  const plain =
    "sign-in start inbox inbox/approvals alerts alerts/new usage events agents agents/new tools tools/new tools/import playground bindings numbers providers providers/new connections connections/new webhooks webhooks/new keys keys/new scheduled opt-outs files signup-links";
  const pages = {
    ...byPath(plain),
    docs: "../v1/docs",
    conversation: `inbox/${urgent.id}`,
    tasks: `inbox/${asking.id}`,
    trace: `inbox/${booked.id}/runs/${run.id}`,
    agent: `agents/${agent.id}`,
    diff: `agents/${agent.id}/versions/2`,
    clone: `agents/${agent.id}/versions/new?from=2`,
    guide: "tools/sandbox.agenda.book",
    "tool-edit": `tools/${tool.id}/edit`,
    knowledge: "knowledge",
    base: `knowledge/${base.id}`,
    document: `knowledge/${base.id}/documents/${documents[0].id}`,
    gap: `knowledge/gaps/${gap.id}`,
    binding: `bindings/${binding.id}/edit`,
    secrets: `bindings/${binding.id}/secrets`,
    number: `numbers/${number.id}/edit`,
    assigned: `inbox/${handed.id}`,
    ...(await furnishBuilder(clinic, outside, base)),
    ...(await furnishAgency(recado, clinic, desk)),
    ...(await furnishChannels(clinic)),
    ...(await furnishOutbound(clinic)),
  };
  return { owner, pages };
}

async function furnishBuilder({ api }, outside, base) {
  const endpoint = await api("POST", "/v1/webhook-endpoints", { url: `${outside.url}/nowhere` });
  const [provider] = (await api("GET", "/v1/llm-providers")).data;
  return {
    ...byPath("bindings/new tools/ready tools/ready/caldav knowledge/new knowledge/gaps numbers/new"),
    webhook: `webhooks/${endpoint.id}`,
    provider: `providers/${provider.id}/edit`,
    "knowledge-search": `knowledge/${base.id}/search`,
  };
}

async function furnishAgency(recado, clinic, user) {
  const invited = await clinic.api("POST", "/v1/users", {
    name: "Ben Muster",
    email: "ben@example.com",
    role: "builder",
  });
  await recado.admin("PATCH", `/v1/admin/tenants/${clinic.id}`, { markup_percent: 25 });
  return {
    ...byPath("account people people/new usage/report admin admin/sign-in admin/reports admin/clients/new"),
    person: `people/${user.id}/edit`,
    invitation: invited.invite_url.split("/portal/")[1],
    "admin-client": `admin/clients/${clinic.id}`,
    "admin-settings": `admin/clients/${clinic.id}/settings`,
    "admin-invite": `admin/clients/${clinic.id}/invite`,
    "admin-report": `admin/reports/${clinic.id}`,
  };
}

async function furnishChannels(clinic) {
  const site = await addChannel(clinic, "web", "Website", { allowed_origins: ["https://www.example.com"] });
  const phone = await addChannel(clinic, "voice", "Phone");
  const facebook = await addPage(clinic);
  await visitorWrites(site, "Are you open on Saturdays?");
  await pageHears(facebook, "7003", "Hello");
  await callerSays(phone, "Is there parking?", "+12025550129");
  return {
    channels: "channels",
    "channel-kinds": "channels/new",
    "channel-form": `channels/${site.id}/edit`,
    "channel-web": `channels/${site.id}`,
    "channel-voice": `channels/${phone.id}`,
    "channel-messenger": `channels/${facebook.id}`,
    call: `inbox/${(await latestOn(clinic, phone)).id}`,
  };
}

async function furnishOutbound(clinic) {
  const { api, number } = clinic;
  await addAccount(clinic);
  const photo = await addPhoto(clinic);
  for (const text of ["Where are you?", "Send a photo"]) await clinic.hears("12025550126", "Rita Exemplo", text);
  const rich = await clinic.hears("12025550126", "Rita Exemplo", "Which options?");
  const closed = await heardYesterday(clinic, "12025550127", "Iván Muestra");
  for (const phone of ["12025550126", "12025550127"]) await schedule(clinic, phone);
  await api("POST", "/v1/opt-outs", { contact: "+12025550126" });
  const link = await api("POST", "/v1/signup-links", { name: "Sample Bakery" });
  return {
    rich: `inbox/${rich.id}`,
    closed: `inbox/${closed.id}`,
    unwritten: `inbox/${(await schedule(clinic, "12025550128")).thread_id}`,
    "send-template": `inbox/${closed.id}/templates`,
    file: `files/${photo.id}`,
    "number-overview": `numbers/${number.id}`,
    templates: `numbers/${number.id}/templates`,
    "template-new": `numbers/${number.id}/templates/new`,
    // The last, since it is opened signed out.
    signup: link.url.split("/portal/")[1],
  };
}
