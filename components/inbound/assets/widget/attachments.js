// Makes a chosen file fit what the server takes.

export const FILE_TYPES = ["image/jpeg", "image/png", "application/pdf"];
const LARGEST_FILE = 2 << 20;
/** In pixels. Each is tried until the picture fits. */
const LONGEST_SIDES = [2048, 1400, 900];

/**
 * Gives what to send, or the name of the words that refuse it.
 * @param {File} file
 * @returns {Promise<{text: string, file: Blob} | "badFile" | "largeFile">}
 */
export async function attachment(file) {
  if (!FILE_TYPES.includes(file.type) || !file.size) return "badFile";
  if (file.size <= LARGEST_FILE) return { text: file.name, file };
  if (!file.type.startsWith("image/")) return "largeFile";
  const picture = await createImageBitmap(file).catch(() => null);
  if (!picture) return "badFile";
  for (const side of LONGEST_SIDES) {
    const smaller = await shrunk(picture, side);
    if (smaller && smaller.size <= LARGEST_FILE) return { text: file.name.replace(/(\.\w+)?$/, ".jpg"), file: smaller };
  }
  return "largeFile";
}

/**
 * @param {ImageBitmap} picture
 * @param {number} longestSide
 * @returns {Promise<Blob | null> | null}
 */
function shrunk(picture, longestSide) {
  const scale = Math.min(1, longestSide / Math.max(picture.width, picture.height));
  const canvas = document.createElement("canvas");
  const [width, height] = [picture.width, picture.height].map((side) => Math.ceil(side * scale));
  const context = Object.assign(canvas, { width, height }).getContext("2d");
  if (!context) return null;
  // In a JPEG, what was transparent would be black.
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, height);
  context.drawImage(picture, 0, 0, width, height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.85));
}
