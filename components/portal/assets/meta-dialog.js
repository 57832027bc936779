// Meta's Embedded Signup. Its code comes to a callback and its ids in a message, in either order.
const SDK = "https://connect.facebook.net/en_US/sdk.js";
const VERSION = "v25.0";
const META = /^https:\/\/([\w-]+\.)*facebook\.com$/;
/** The code lasts 30 seconds. */
const IDS_PATIENCE_MS = 10000;

/**
 * @typedef {object} Sdk
 * @property {(options: object) => void} init
 * @property {(done: (answer: {authResponse?: {code?: string} | null}) => void, options: object) => void} login
 * @typedef {{grant: object} | {failure: "cancelled" | "failed" | "unnamed", detail?: string}} Ending
 */
const page = /** @type {Window & {FB?: Sdk, fbAsyncInit?: () => void}} */ (window);
let attempt = new AbortController();

/**
 * @param {string} appId
 * @returns {Promise<Sdk | undefined>}
 */
export function loadSdk(appId) {
  return new Promise((resolve) => {
    page.fbAsyncInit = () => {
      page.FB?.init({ appId, version: VERSION, cookie: false, xfbml: false, autoLogAppEvents: false });
      resolve(page.FB);
    };
    const onerror = () => resolve(undefined);
    document.head.append(
      Object.assign(document.createElement("script"), { src: SDK, crossOrigin: "anonymous", onerror }),
    );
  });
}

/**
 * The SDK's own messages come this way too, and are not JSON.
 * @param {MessageEvent} message
 */
function read({ origin, data }) {
  try {
    const news = typeof data === "string" ? JSON.parse(data) : data;
    return META.test(origin) && news.type === "WA_EMBEDDED_SIGNUP"
      ? { event: String(news.event), data: news.data ?? {} }
      : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Version 4 gives `waba_id`, and version 5 `messaging_account_ids`.
 * @param {NonNullable<ReturnType<typeof read>>} finish
 */
function idsOf({ event, data }) {
  return {
    waba_id: data.waba_id?.toString(),
    messaging_account_ids: data.messaging_account_ids && [data.messaging_account_ids].flat().map(String),
    phone_number_id: data.phone_number_id?.toString(),
    is_on_biz_app: data.is_on_biz_app === true || event === "FINISH_WHATSAPP_BUSINESS_APP_ONBOARDING",
  };
}

/**
 * A dialog that was opened earlier is given up, and its promise never settles.
 * @param {Sdk} sdk
 * @param {string} configId
 * @param {boolean} isOnBusinessApp
 * @returns {Promise<Ending>}
 */
export function openDialog(sdk, configId, isOnBusinessApp) {
  attempt.abort();
  const { signal } = (attempt = new AbortController());
  return new Promise((resolve) => {
    /** @type {{code?: string, ids?: object}} */
    const got = {};
    const end = (/** @type {Ending} */ ending) => signal.aborted || resolve(ending);
    const join = () => got.code && got.ids && end({ grant: { code: got.code, ...got.ids } });
    const listen = (/** @type {MessageEvent} */ message) => {
      const news = read(message);
      if (news?.event.startsWith("FINISH")) got.ids = idsOf(news);
      else if (news?.event === "ERROR" || news?.data.error_message)
        end({ failure: "failed", detail: news.data.error_message });
      else if (news?.event === "CANCEL") end({ failure: "cancelled" });
      join();
    };
    addEventListener("message", listen, { signal });
    const extras = { setup: {}, ...(isOnBusinessApp && { featureType: "whatsapp_business_app_onboarding" }) };
    sdk.login(
      ({ authResponse }) => {
        got.code = authResponse?.code;
        if (!got.code) end({ failure: "cancelled" });
        join();
        setTimeout(() => end({ failure: "unnamed" }), IDS_PATIENCE_MS);
      },
      { config_id: configId, response_type: "code", override_default_response_type: true, extras },
    );
  });
}
