// Nothing here parses markup, so no text can become any, and a page that requires Trusted Types is content.

const ICONS = {
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z",
  close: "M6 6l12 12M18 6L6 18",
  send: "M12 19V5M6 11l6-6 6 6",
  clip: "M17 7v9a5 5 0 0 1-10 0V6.5a3.25 3.25 0 0 1 6.5 0V16a1.5 1.5 0 0 1-3 0V8",
  phone: "M5 4h4l2 5-2.5 1.5a11 11 0 0 0 5 5L15 13l5 2v4a2 2 0 0 1-2 2A16 16 0 0 1 3 6a2 2 0 0 1 2-2z",
  afresh: "M4 4v5h5M4.6 9A8 8 0 1 1 4 13",
};

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(name, attributes = {}, ...children) {
  const made = document.createElement(name);
  for (const [attribute, value] of Object.entries(attributes)) made.setAttribute(attribute, value);
  made.append(...children);
  return made;
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((part) => document.createElementNS("http://www.w3.org/2000/svg", part));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 */
export const iconButton = (name, label) =>
  element("button", { type: "button", class: `icon ${name}`, "aria-label": label, title: label }, icon(name));

/**
 * @param {string} label
 * @param {() => void} onPress
 */
export function textButton(label, onPress) {
  const button = element("button", { type: "button", class: "pill" }, label);
  button.onclick = onPress;
  return button;
}
