// Sends files, one at a time, each with its progress.
import { element } from "./element.js";
import { refresh } from "./live.js";
import { SEAT } from "./seat.js";

const zone = () => document.getElementById("drop-zone");
const picker = () => /** @type {HTMLInputElement} */ (document.getElementById("files"));
/** @param {string} name One of the zone's data attributes. */
const words = (name) => zone()?.dataset[name] ?? "";

let queue = Promise.resolve();
let unfinished = 0;

/** @param {File} file */
function addRow(file) {
  const [row, line] = [element("li"), element("p", { className: "line" })];
  const badge = element("span", { className: "badge", textContent: words("waiting") });
  const bar = element("progress", { value: 0, ariaLabel: file.name });
  line.append(element("bdi", { textContent: file.name }), badge);
  row.append(line, bar);
  document.getElementById("uploads")?.append(row);
  return {
    /** @param {number} part */
    advance(part) {
      if (!bar.value) Object.assign(badge, { className: "badge info", textContent: words("sending") });
      bar.value = part;
    },
    /** @param {string} refusal Empty if it arrived. */
    end(refusal) {
      bar.remove();
      row.className = "ended";
      badge.className = refusal ? "badge bad" : "badge good";
      badge.textContent = words(!refusal ? "sent" : refusal === words("unconfirmed") ? "unsure" : "unsent");
      if (refusal) row.append(element("p", { className: "error", textContent: refusal }));
    },
  };
}

/**
 * The API's body for a file.
 * @param {File} file
 * @returns {Promise<Blob | undefined>}
 */
function encode(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onerror = () => resolve(undefined);
    reader.onload = () => {
      const url = String(reader.result);
      const start = `{"filename":${JSON.stringify(file.name)},"content_base64":"`;
      resolve(new Blob([start, url.slice(url.lastIndexOf(",") + 1), '"}'], { type: "application/json" }));
    };
    reader.readAsDataURL(file);
  });
}

/**
 * Gives the refusal, if any. `fetch` would not tell of its progress.
 * @param {string} address
 * @param {Blob} body
 * @param {(part: number) => void} advance
 * @returns {Promise<string>}
 */
function send(address, body, advance) {
  return new Promise((resolve) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = ({ loaded }) => advance(loaded / body.size);
    request.onloadend = () => {
      retagForm(address, request.response?.etag);
      if (request.response && "refusal" in request.response) resolve(request.response.refusal ?? "");
      else resolve(words(request.status === 413 ? "proxy" : "unconfirmed"));
    };
    request.open("POST", address);
    for (const [name, value] of Object.entries(SEAT)) request.setRequestHeader(name, value);
    request.send(body);
  });
}

/**
 * @param {string} address
 * @param {HTMLElement | null} shown The record, as the page shows it.
 */
function replacing(address, shown) {
  return `${address}?etag=${shown?.dataset.etag}`;
}

/**
 * A form of the same record must not take this upload for a change made elsewhere.
 * @param {string} address
 * @param {string | undefined} etag
 */
function retagForm(address, etag) {
  const tag = document.querySelector("input[name=etag]");
  if (etag && tag instanceof HTMLInputElement && address.endsWith(`?etag=${tag.value}`)) tag.value = etag;
}

/**
 * Where a file goes, or nothing if its sender thinks better of it. A new price list beside the old would give two prices.
 * @param {File} file
 */
function destination(file) {
  const ask = (/** @type {string} */ question) => confirm(`${file.name}\n\n${words(question)}`);
  if (!picker().multiple)
    return ask("replace") ? replacing(words("action"), document.querySelector("[data-etag]")) : undefined;
  const namesake = [...document.querySelectorAll("a")].find((link) => link.dataset.filename === file.name);
  if (!namesake) return words("action");
  return ask("namesake") ? replacing(`${namesake.pathname}/upload`, namesake) : undefined;
}

/**
 * @param {File} file
 * @param {ReturnType<typeof addRow>} row
 */
function enqueue(file, row) {
  if (file.size > Number(words("limit"))) return row.end(words("large"));
  if (!file.size) return row.end(words("empty"));
  const address = destination(file);
  if (!address) return row.end(words("kept"));
  unfinished += 1;
  queue = queue.then(async () => {
    const body = await encode(file);
    row.end(body ? await send(address, body, row.advance) : words("unreadable"));
    unfinished -= 1;
    await refresh();
  });
}

/** @param {File[]} files */
function take(files) {
  if (!unfinished) for (const row of document.querySelectorAll("#uploads .ended")) row.remove();
  for (const file of files) {
    const row = addRow(file);
    if (files.length > 1 && !picker().multiple) row.end(words("several"));
    else enqueue(file, row);
  }
  document.getElementById("uploads")?.scrollIntoView({ block: "nearest" });
}

function takeChosen() {
  if (!zone() || !picker().files?.length) return;
  take([...(picker().files ?? [])]);
  // Otherwise choosing the same file again would be no change.
  picker().value = "";
}

document.addEventListener("change", takeChosen);
// On a slow connection, files may have been chosen before this script arrived.
takeChosen();

// The whole page takes a drop, since a browser would leave it to open a file that missed the zone.
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    if (!zone() || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone()?.classList.toggle("over", type === "dragover");
    if (type === "drop") take([...event.dataTransfer.files]);
  });
}

if (zone()) addEventListener("beforeunload", (event) => unfinished && event.preventDefault());
