// Shows push alerts, and opens their conversations. It caches nothing: an old inbox would pass for a quiet one.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const INBOX = "/portal/inbox";

/**
 * @param {PushMessageData | null} data
 * @returns {Partial<Record<"title" | "reason" | "contact" | "text" | "link" | "thread_id", string>>}
 */
function read(data) {
  try {
    return data?.json() ?? {};
  } catch {
    return {};
  }
}

/**
 * Only the path is used, since the sign-in belongs to the address at which this browser knows the portal.
 * @param {string} link
 */
function pathOf(link = "") {
  return link.match(/\/portal\/inbox\/[\w-]+$/)?.[0] ?? INBOX;
}

/** @param {string} path */
async function openInbox(path) {
  // Another page of the portal may hold a form that is half filled in.
  const windows = await worker.clients.matchAll({ type: "window" });
  const inbox = windows.find(({ url }) => new URL(url).pathname.startsWith(INBOX));
  const shown = await inbox?.navigate(path).catch(() => null);
  await (shown ? shown.focus() : worker.clients.openWindow(path));
}

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener("push", (event) => {
  const { title, reason, contact, text, link, thread_id } = read(event.data);
  const isEmergency = reason === "urgency";
  const options = {
    body: [contact, text].filter(Boolean).join("\n"),
    // By reason too, so that a lesser alert never replaces an emergency.
    tag: `${thread_id}/${reason}`,
    renotify: true,
    requireInteraction: isEmergency,
    vibrate: isEmergency ? [400, 200, 400, 200, 400] : [200],
    icon: "/portal/assets/app/icon-192.png",
    data: pathOf(link),
  };
  event.waitUntil(worker.registration.showNotification(title || "Recado", options));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(openInbox(event.notification.data));
});
