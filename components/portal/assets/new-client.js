// The form for a new client: suggests a slug, and sends a project's folder along with the fields.
import { element } from "./element.js";
import { parse } from "./live.js";

const form = /** @type {HTMLFormElement} */ (document.getElementById("new-client"));
const project = /** @type {HTMLElement} */ (document.getElementById("project"));
const outline = /** @type {HTMLElement} */ (document.getElementById("outline"));
const [name, slug, start, picker, make] = ["in-name", "in-slug", "in-start", "in-folder", "make"].map(
  (id) => /** @type {HTMLInputElement} */ (document.getElementById(id)),
);
const LONGEST_SLUG = 64;

/** A `path` and a `content` for each file of the folder. @type {string[][]} */
let pairs = [];
/** The variables' values, which outlast choosing the folder again. @type {Map<string, string>} */
const typed = new Map();
let suggested = "";

function suggestSlug() {
  if (slug.value !== suggested) return;
  const words = name.value.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  slug.value = suggested = (words.match(/[a-z0-9]+/g) ?? []).join("-").slice(0, LONGEST_SLUG);
}

/** @param {File} file */
const pathOf = (file) => file.webkitRelativePath.split("/").slice(1).join("/");

/** @param {string} path */
const isOfTheProject = (path) => path === ".env" || !/(^|\/)(\.|node_modules\/)/.test(path);

/**
 * @param {File} file
 * @returns {Promise<string>}
 */
function inBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

/**
 * @param {string} words One of the data attributes.
 * @param {string} className
 */
function say(words, className = "notice bad") {
  outline.replaceChildren(element("p", { className, textContent: project.dataset[words] ?? "" }));
}

/** @param {File[]} files */
async function read(files) {
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (!files.some((file) => /^recado\.ya?ml$/.test(pathOf(file)))) return say("noManifest");
  if (size > Number(project.dataset.mostBytes) || files.length > Number(project.dataset.mostFiles))
    return say("tooLarge");
  say("reading", "quiet");
  const found = [];
  for (const file of files) found.push(["path", pathOf(file)], ["content", await inBase64(file)]);
  const body = new URLSearchParams([["do", "outline"], ...found]);
  const answer = (await parse(await fetch(form.action, { method: "POST", body }))).getElementById("outline");
  if (!answer) return say("unread");
  pairs = found;
  outline.replaceChildren(...answer.children);
  for (const box of outline.querySelectorAll("input")) box.value = typed.get(box.id) ?? box.value;
  form.dispatchEvent(new Event("change", { bubbles: true }));
}

async function chooseFolder() {
  if (!picker.files?.length) return;
  const files = [...picker.files].filter((file) => isOfTheProject(pathOf(file)));
  pairs = [];
  picker.disabled = make.disabled = true;
  await read(files).catch(() => say("unread"));
  picker.disabled = make.disabled = false;
  outline.scrollIntoView({ block: "nearest" });
}

name.addEventListener("input", suggestSlug);
picker.addEventListener("change", chooseFolder);
// Choosing the same folder again, once it is mended, would otherwise be no change.
picker.addEventListener("click", () => (picker.value = ""));
outline.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement) typed.set(target.id, target.value);
});
form.addEventListener("formdata", ({ formData }) => {
  if (start.value === "project") for (const [field, value] of pairs) formData.append(field, value);
});
document.addEventListener("updated", function showTheKey() {
  if (form.isConnected) return;
  document.removeEventListener("updated", showTheKey);
  requestAnimationFrame(() => scrollTo(0, 0));
});
// The folder may have been chosen before this script arrived.
chooseFolder();
