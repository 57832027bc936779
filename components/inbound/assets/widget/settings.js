// What the channel and the script's tag ask for.
const tag = document.currentScript?.dataset ?? {};

export const settings = {
  ...RECADO_SETTINGS,
  tagLanguage: tag.language,
  identity: tag.identity,
  fillsPage: "page" in tag,
};
