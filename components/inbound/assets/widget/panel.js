// The widget's elements, in a shadow root that keeps its styles and the page's apart.
import { FILE_TYPES } from "./attachments.js";
import { element, iconButton } from "./elements.js";
import { settings } from "./settings.js";
import { language, words } from "./words.js";

const HOST = "recado-chat";

export const host = document.createElement(HOST);
export const ui = {
  launcher: iconButton("chat", words.open),
  badge: element("span", { class: "badge", "aria-hidden": "true" }),
  call: iconButton("phone", words.call),
  afresh: iconButton("afresh", words.afresh),
  close: iconButton("close", words.close),
  log: element("div", { role: "log" }),
  outbox: element("div"),
  status: element("div", { class: "status", role: "status" }),
  notice: element("div", { class: "notice", role: "alert" }),
  attach: iconButton("clip", words.attach),
  picker: element("input", { type: "file", accept: FILE_TYPES.join(), hidden: "" }),
  text: element("textarea", { rows: "1", maxlength: "2000", "aria-label": words.message, placeholder: words.message }),
  send: iconButton("send", words.send),
};
export const scroller = element(
  "section",
  { tabindex: "0", "aria-label": words.conversation },
  ui.log,
  ui.outbox,
  ui.status,
);
const heading = element(settings.fillsPage ? "h1" : "h2", { id: "title" }, settings.title);
export const panel = element(
  "dialog",
  { "aria-labelledby": "title" },
  element("div", { class: "top" }, heading, ui.call, ui.afresh, ui.close),
  scroller,
  ui.notice,
  element("div", { class: "composer" }, ui.attach, ui.picker, ui.text, ui.send),
);

/**
 * Whichever of black and white has more contrast, by WCAG's formula. It is never under 4.5 to 1.
 * @param {string} color As #rrggbb.
 */
function inkOn(color) {
  const [red, green, blue] = [1, 3, 5].map((at) => {
    const level = parseInt(color.slice(at, at + 2), 16) / 255;
    return level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4;
  });
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 ? "#000" : "#fff";
}

/** Takes the place of any earlier copy, so a page can add the tag again when someone signs in or out. */
export function mount() {
  const shadow = host.attachShadow({ mode: "open" });
  const root = element("div", { class: settings.fillsPage ? "root page" : "root", lang: language }, ui.launcher, panel);
  ui.launcher.append(ui.badge);
  root.style.setProperty("--brand", settings.color);
  root.style.setProperty("--on-brand", inkOn(settings.color));
  shadow.append(root);
  const styles = RECADO_STYLES;
  if (shadow.adoptedStyleSheets) {
    // A page's CSP may forbid a `style` element, but not this.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    shadow.adoptedStyleSheets = [sheet];
  } else {
    shadow.append(element("style", {}, styles));
  }
  // Outside the shadow root a key seems to be pressed in no field, which would set off the page's shortcuts.
  for (const type of ["keydown", "keypress", "keyup"]) root.addEventListener(type, (event) => event.stopPropagation());
  document.querySelector(HOST)?.remove();
  document.body.append(host);
  // The top layer is out of reach of the page's transforms and stacking.
  root.popover = "manual";
  root.showPopover?.();
  if (settings.fillsPage) document.documentElement.lang ||= language;
}
