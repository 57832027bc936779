// Who the visitor is, and the requests made in their name.
import { settings } from "./settings.js";

const STORAGE_KEY = `recado:${settings.chatUrl}`;
const TIMEOUT_MS = 30_000;
const UPLOAD_TIMEOUT_MS = 120_000;

export class Refusal extends Error {
  /** @param {Response} response */
  constructor({ status, headers }) {
    super();
    this.status = status;
    this.waitMs = 1000 * (Number(headers.get("retry-after")) || 10);
  }
}

/**
 * @param {string} path
 * @param {object} [body] Makes it a POST.
 * @param {string} [token]
 */
async function exchange(path, body, token) {
  const isFile = body instanceof Blob;
  const response = await fetch(`${settings.chatUrl}/${path}`, {
    method: body ? "POST" : "GET",
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && !isFile && { "content-type": "application/json" }),
    },
    body: isFile ? body : JSON.stringify(body),
    credentials: "omit",
    signal: AbortSignal.timeout?.(isFile ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS),
  });
  if (!response.ok) throw new Refusal(response);
  return response;
}

/**
 * Storage may be blocked or full, and the chat then lasts as long as the page. A signed-in visitor never uses it, so
 * that the next person at this browser cannot read their thread.
 * @param {(storage: Storage) => any} use
 */
function withStorage(use) {
  try {
    return settings.identity ? null : use(localStorage);
  } catch {
    return null;
  }
}

/** @returns {{token?: string, seen?: number}} */
const storedVisitor = () => withStorage((storage) => JSON.parse(storage.getItem(STORAGE_KEY) ?? "")) ?? {};
export const forgetVisitor = () => withStorage((storage) => storage.removeItem(STORAGE_KEY));

export class Visitor {
  token = storedVisitor().token;
  /** The `seq` of the last message that was on the screen. */
  seen = storedVisitor().seen ?? 0;
  /** A session that arrives after starting afresh must not be stored. */
  hasLeft = false;
  #storedToken = this.token;

  /** Another page has begun a conversation, or has started afresh. */
  get isReplaced() {
    return storedVisitor().token !== this.#storedToken;
  }

  /** @param {number} seq */
  see(seq) {
    if (seq <= this.seen) return;
    this.seen = seq;
    this.#store();
  }

  /**
   * @param {string} path
   * @param {object} [body]
   * @returns {Promise<Response>}
   */
  async request(path, body) {
    const isNew = !this.token;
    if (isNew) {
      this.token = (await (await exchange("sessions", { identity: settings.identity })).json()).token;
      this.seen = 0;
      this.#store();
    }
    try {
      return await exchange(path, body, this.token);
    } catch (error) {
      if (isNew || !(error instanceof Refusal) || error.status !== 401) throw error;
      this.token = undefined;
      return this.request(path, body);
    }
  }

  #store() {
    if (this.hasLeft || this.isReplaced) return;
    withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify({ token: this.token, seen: this.seen })));
    this.#storedToken = storedVisitor().token;
  }
}
