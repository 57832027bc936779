// Writes each <time> as its reader would.
const { lang } = document.documentElement;
/** The reader's own region, for the language of the page. */
const locale = navigator.languages.find((tag) => tag.startsWith(lang)) ?? lang;

/** @type {Intl.DateTimeFormatOptions} */
const CLOCK = { hour: "numeric", minute: "2-digit" };
/** @type {Intl.DateTimeFormatOptions} */
const DAY = { weekday: "short", day: "numeric", month: "short", year: "numeric" };
const clock = new Intl.DateTimeFormat(locale, { timeStyle: "short" });
const dated = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric", ...CLOCK });
const day = new Intl.DateTimeFormat(locale, DAY);
const long = new Intl.DateTimeFormat(locale, { ...DAY, ...CLOCK });

/** @param {ParentNode} root */
export function localiseTimes(root) {
  const today = new Date().toDateString();
  for (const time of root.querySelectorAll("time")) {
    const { style } = time.dataset;
    // A bare date would be read as UTC's, which is the day before in America.
    const at = new Date(style === "day" ? `${time.dateTime}T12:00` : time.dateTime);
    if (Number.isNaN(at.getTime())) continue;
    const brief = style === "short" && at.toDateString() === today ? clock : dated;
    time.textContent = (style === "day" ? day : style === "long" ? long : brief).format(at);
    if (style !== "day") time.title = long.format(at);
  }
}
