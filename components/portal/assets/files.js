// Says in words why a customer's file does not open.

/** @param {HTMLElement} file */
async function isGone(file) {
  const address = file.querySelector(".download")?.getAttribute("href") ?? "";
  const response = await fetch(address, { headers: { range: "bytes=0-0" } }).catch(() => undefined);
  return response?.status === 404;
}

/**
 * @param {HTMLElement} file
 * @param {boolean} gone
 */
function explain(file, gone) {
  const textContent = gone ? file.dataset.gone : file.dataset.unplayable;
  const words = Object.assign(document.createElement("p"), { className: "error", role: "status", textContent });
  file.replaceChildren(words, ...(gone ? [] : file.querySelectorAll(".download")));
}

/** @param {EventTarget | null} player */
async function failed(player) {
  const file = player instanceof Element && player.closest(".file");
  if (file instanceof HTMLElement) explain(file, await isGone(file));
}

document.addEventListener("error", ({ target }) => failed(target), true);
for (const image of document.images) if (image.complete && !image.naturalWidth) failed(image);

document.addEventListener("click", async (event) => {
  const link = event.target;
  const file = link instanceof HTMLAnchorElement && link.matches(".download") && link.closest(".file");
  if (!(link instanceof HTMLAnchorElement && file instanceof HTMLElement)) return;
  event.preventDefault();
  if (await isGone(file)) explain(file, true);
  else Object.assign(document.createElement("a"), { href: link.href, download: "" }).click();
});
