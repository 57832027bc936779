/** Whether a disclosure is open is the reader's choice, and only the script knows of a post under way. */
const OWN_ATTRIBUTES = ["open", "aria-busy"];

/**
 * Makes an element look like another while keeping its nodes, and so its focus, scroll and typed text.
 * @param {Element} shown
 * @param {Element} wanted
 */
export function morph(shown, wanted) {
  // It never changes on the server, and may be playing.
  if (shown.hasAttribute("data-keep")) return;
  for (const name of shown.getAttributeNames()) {
    if (!OWN_ATTRIBUTES.includes(name) && !wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (!OWN_ATTRIBUTES.includes(name) && shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }

  const ids = new Set([...wanted.children].map((child) => child.id));
  for (const child of [...shown.children]) if (child.id && !ids.has(child.id)) child.remove();
  const byId = new Map([...shown.children].map((child) => [child.id, child]));

  let next = shown.firstChild;
  for (const child of [...wanted.childNodes]) {
    const alike = next && !idOf(next) && next.nodeName === child.nodeName ? next : undefined;
    const kept = idOf(child) ? byId.get(idOf(child)) : alike;
    // Moving a node would take its focus and scroll, so what stands in its way goes instead.
    while (kept && next && !idOf(next) && next !== kept) {
      const spare = next;
      next = next.nextSibling;
      spare.remove();
    }
    if (kept && kept === next) next = kept.nextSibling;
    else shown.insertBefore(kept ?? child, next);

    if (kept instanceof Element && child instanceof Element) morph(kept, child);
    else if (kept && kept.nodeValue !== child.nodeValue) kept.nodeValue = child.nodeValue;
  }
  while (next) {
    const spare = next;
    next = next.nextSibling;
    spare.remove();
  }
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}
