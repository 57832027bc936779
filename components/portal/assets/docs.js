document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

/** @type {(options: object) => void} */
const showReference = Reflect.get(window, "SwaggerUIBundle");
showReference({
  url: "/v1/openapi.json",
  dom_id: "#reference",
  // Its deep links sit inside buttons, which screen readers cannot follow.
  deepLinking: false,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: -1,
  // Its default is another site.
  validatorUrl: null,
});
