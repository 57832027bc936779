// Only the browser knows when its reader's days begin.

/**
 * @param {FormDataEntryValue} day
 * @param {number} daysLater
 */
function midnight(day, daysLater) {
  const at = new Date(`${day}T12:00`);
  at.setDate(at.getDate() + daysLater);
  at.setHours(0);
  return at.toISOString();
}

document.getElementById("search")?.addEventListener("formdata", ({ formData }) => {
  const [first, last] = [formData.get("first_day"), formData.get("last_day")];
  if (first) formData.set("from", midnight(first, 0));
  if (last) formData.set("to", midnight(last, 1));
});
