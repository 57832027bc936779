document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);

const DOCUMENT = "/v1/openapi.json";

/**
 * The document, with the reader's own ids where its samples have words for them.
 * @param {Record<string, string>} headers
 */
async function withOwnIds(headers) {
  /**
   * @param {string} path
   * @returns {Promise<{id: string, last_version?: number}[]>}
   */
  const list = (path) => fetch(path, { headers }).then(async (answer) => (await answer.json()).data ?? []);
  const agent = (await list("/v1/agents")).find((agent) => agent.last_version);
  const version = agent && (await list(`/v1/agents/${agent.id}/versions`)).at(-1);
  const [connection] = await list("/v1/connections");
  const ids = { VERSION_ID: version?.id, CONNECTION_ID: connection?.id };
  const text = await (await fetch(DOCUMENT)).text();
  return Object.entries(ids).reduce((filled, [word, id]) => filled.replaceAll(word, id ?? word), text);
}

/** Once a tenant's key is given, the samples take its ids. */
const fillSamples = () => ({
  statePlugins: {
    auth: {
      wrapActions: {
        authorize:
          (/** @type {Function} */ authorize, /** @type {any} */ system) =>
          (/** @type {Record<string, {value: string} | undefined>} */ given) => {
            const key = (given.ApiKey ?? given.Bearer)?.value;
            if (key) withOwnIds({ "x-api-key": key }).then(system.specActions.updateSpec, () => {});
            return authorize(given);
          },
      },
    },
  },
});

/** @type {(options: object) => void} */
const showReference = Reflect.get(window, "SwaggerUIBundle");
showReference({
  url: DOCUMENT,
  plugins: [fillSamples],
  dom_id: "#reference",
  // Its deep links sit inside buttons, which screen readers cannot follow.
  deepLinking: false,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: -1,
  // Its default is another site.
  validatorUrl: null,
});
