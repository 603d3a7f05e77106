// JSON that keeps the digits of its numbers. One that a double would change, such as 19.90 or a
// 20-digit id, is held as raw JSON, which JSON.stringify writes back as it came.

/** @param {string} text @returns {unknown} */
export function parse(text) {
  return JSON.parse(text, (_key, value, /** @type {{source?: string}} */ { source } = {}) =>
    typeof value === "number" && source !== undefined && String(value) !== source ? JSON.rawJSON(source) : value);
}

/** Reads what a person typed, naming the field in the error. @param {string} text @param {string} field */
export function parseTyped(text, field) {
  try {
    return parse(text.trim());
  } catch (error) {
    throw new Error(`${field} is not valid JSON: ${/** @type {Error} */ (error).message}`, { cause: error });
  }
}

/** What the API shows in place of a secret. */
export const MASK = "[secret]";

/** @param {unknown} value */
export const pretty = (value) => JSON.stringify(value ?? null, null, 2);

/** @param {unknown} value @returns {value is Record<string, unknown>} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);

/** @param {unknown} value @returns {value is ValueRef} */
export const isRef = (value) => isObject(value) && typeof value.$ref === "string";

/** @param {unknown} value @param {string} key */
export const fieldOf = (value, key) => (isObject(value) && Object.hasOwn(value, key) ? value[key] : undefined);

/**
 * The JSON merge patch (RFC 7396) that turns one value into another; undefined if they are equal.
 * Fields left alone stay out of it, so a secret or a file among them is kept.
 * @param {unknown} before @param {unknown} after @param {string[]} at @returns {unknown}
 */
export function mergePatch(before, after, at = []) {
  if (JSON.stringify(before) === JSON.stringify(after)) return undefined;
  if (after === null) throw new Error(`An edit cannot set ${at.join(".") || "the input"} to null. Remove the field, or give it a value.`);
  if (!isObject(after)) return after;
  const old = isObject(before) ? before : {};
  const changes = [
    ...Object.keys(old).filter((key) => !Object.hasOwn(after, key)).map((key) => [key, null]),
    ...Object.keys(after).map((key) => [key, mergePatch(fieldOf(old, key), after[key], [...at, key])]),
  ].filter(([, change]) => change !== undefined);
  return changes.length > 0 || !isObject(before) ? Object.fromEntries(changes) : undefined;
}

/** What a JSON merge patch makes of a value. @param {unknown} value @param {unknown} patch @returns {unknown} */
export function patched(value, patch) {
  if (!isObject(patch)) return patch === undefined ? value : patch;
  const keys = new Set([...Object.keys(isObject(value) ? value : {}), ...Object.keys(patch)]);
  return Object.fromEntries([...keys].filter((key) => fieldOf(patch, key) !== null).map((key) => [key, patched(fieldOf(value, key), fieldOf(patch, key))]));
}

/** A copy of a value with another at the place that the keys lead to. @param {unknown} value @param {string[]} keys @param {unknown} inner @returns {unknown} */
export function withAt(value, [key, ...rest], inner) {
  if (key === undefined) return inner;
  if (Array.isArray(value)) return value.with(Number(key), withAt(value[Number(key)], rest, inner));
  return { ...(isObject(value) && value), [key]: withAt(fieldOf(value, key), rest, inner) };
}
