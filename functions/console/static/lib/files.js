// The files in a run's values, and saving to disk.
import { isObject } from "./json.js";
import { settings } from "./session.js";

/** @typedef {{at: string, name: string, type: string, bytes: number}} FoundFile `at` is its place in the value, and `name` its name in the run */

/**
 * Users' data may have a `$file` key too, so its text is never used as an address. Only the name
 * of a file of this very run is taken from it.
 * @param {unknown} value @param {string} run @returns {Omit<FoundFile, "at"> | undefined}
 */
function asFile(value, run) {
  if (!isObject(value) || Object.keys(value).length !== 3) return undefined;
  const { $file: route, type, bytes } = value;
  const folder = `${settings.api_base}/runs/${run}/files/`;
  if (typeof route !== "string" || !route.startsWith(folder) || typeof type !== "string" || typeof bytes !== "number") return undefined;
  const name = route.slice(folder.length);
  return /^[\w-]+$/.test(name) ? { name, type, bytes } : undefined;
}

/** @param {unknown} value @param {string} run @param {string} at @returns {FoundFile[]} */
export function filesIn(value, run, at = "") {
  const file = asFile(value, run);
  if (file) return [{ ...file, at }];
  if (Array.isArray(value)) return value.flatMap((item, index) => filesIn(item, run, `${at}[${index}]`));
  return isObject(value) ? Object.entries(value).flatMap(([key, inner]) => filesIn(inner, run, at ? `${at}.${key}` : key)) : [];
}

/** A sender chooses a file's type, so only these get an extension that opens them. A page or an SVG must not run on a double click. */
const EXTENSIONS = new Map([
  ["application/json", "json"], ["application/pdf", "pdf"], ["application/zip", "zip"], ["application/gzip", "gz"], ["text/csv", "csv"], ["text/plain", "txt"],
  ["image/png", "png"], ["image/jpeg", "jpg"], ["image/gif", "gif"], ["image/webp", "webp"],
]);

/** @param {BlobPart} content @param {string} name without an extension @param {string} type */
export function save(content, name, type) {
  // The address of a blob has the console's origin, so it must not have a type that a browser would show.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  const extension = EXTENSIONS.get(type.split(";")[0].trim().toLowerCase()) ?? "bin";
  Object.assign(document.createElement("a"), { href, download: `${name.toLowerCase().replaceAll(/[^\p{L}\d]+/gu, "-").replace(/^-|-$/g, "")}.${extension}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
