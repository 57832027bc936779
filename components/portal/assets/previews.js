// Shows a template with the values that are typed for it.

function preview() {
  for (const form of /** @type {NodeListOf<HTMLFormElement>} */ (document.querySelectorAll("form[data-template]"))) {
    const values = new Map([...form.querySelectorAll("input")].map(({ dataset, value }) => [dataset.variable, value]));
    const text = form.dataset.template?.replace(/\{\{\s*([^{}]*?)\s*\}\}/g, (whole, name) => values.get(name) || whole);
    const bubble = form.querySelector(".bubble");
    if (bubble && text && bubble.textContent !== text) bubble.textContent = text;
  }
}

for (const type of ["input", "updated"]) document.addEventListener(type, preview);
preview();
