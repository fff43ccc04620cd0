// Takes configs apart and puts them together, for the recorders of migrations.
import { isObject } from "./upgrade-probes.mjs";

/** @import { Json, JsonObject } from "./upgrade-probes.mjs" */

/**
 * @param {Json | undefined} value
 * @param {string[]} [at]
 * @returns {[string, Json][]} A list without objects is one leaf.
 */
export function leaves(value, at = []) {
  if (!isObject(value) && !(Array.isArray(value) && value.some(isObject))) return value === undefined ? [] : [[at.join("."), value]];
  return Object.entries(value).flatMap(([key, child]) => leaves(child, [...at, key]));
}

/**
 * @param {Json | undefined} first
 * @param {Json | undefined} second
 * @returns {Json} Both in one config, with the keys of first before those of second.
 */
export function join(first, second) {
  if (Array.isArray(first) && Array.isArray(second) && [...first, ...second].some(isObject)) return [join(first[0], second[0])];
  if (!isObject(first) || !isObject(second)) return first ?? second ?? null;
  return Object.fromEntries(Object.keys({ ...first, ...second }).map((key) => [key, join(first[key], second[key])]));
}

/**
 * @param {Json} config
 * @returns {Json} The config as the migration sees it, after the loader has turned agents.list into agents.entries.
 */
export function asLoaded(config) {
  const { agents, ...others } = /** @type {{ agents?: { list?: JsonObject[] } }} */ (config);
  if (!agents?.list) return config;
  const { list, ...rest } = agents;
  return { ...others, agents: { ...rest, entries: Object.fromEntries(list.map(({ id, ...agent }) => [id, agent])) } };
}
