// Records where a release's migration treats a refused setting otherwise than alone, because another is set.
//
// Each refused setting is put beside the settings at and around its source and its destinations, old and new, in both orders.
// The cases are those of upgrade.mjs, and the output is this release's rows of internal/openclaw/fates/neighbours.jsonl.
// ONLY=REGEXP keeps to the paths that match.
import { isDeepStrictEqual as equal } from "node:util";
import { enterHome, finish, start, writeJsonl } from "./common.mjs";
import { asLoaded, join, leaves } from "./upgrade-configs.mjs";
import { loadMigration } from "./upgrade-migration.mjs";
import { isObject, OWN_KEY, probesOf, refusedProbes } from "./upgrade-probes.mjs";

/** @import { Json, Probe, Schema } from "./upgrade-probes.mjs" */

/** @typedef {Map<string, Json>} Leaves */
/** @typedef {"bare" | "wins" | "dropped" | "other" | "varies" | "stuck"} Then As fates.Then describes. */

/**
 * A probe with one value.
 * @typedef {object} Sample
 * @property {string} path
 * @property {Json} value
 * @property {boolean} isChoice
 * @property {boolean} [isOld] The release refuses it.
 * @property {Json} config
 * @property {Json} frame The config without the value.
 */

/** These become items of a list, which internal/upgrade/reshape.go builds with regard to what is there. */
const RESHAPED = /^tools\.media\.\w+\.models|^audio\.transcription|\.qmd\.(paths|extraCollections)/;
/** No neighbours: that list, and what makes the release search the disk for plugins. */
const UNTRIED = /^tools\.media\.models\.|^plugins\.(load|slots|entries\.\*)/;
/** The most settings that a section around a destination may have, for all of them to count as neighbours. */
const NEAR = 30;
const ACCOUNT = `"${OWN_KEY}3"`;
const OTHER_ACCOUNT = `"${OWN_KEY}9"`;

const { dist, release, cases } = start();
const only = new RegExp(process.env.ONLY ?? "");
enterHome("neighbours");
const { migrated } = await loadMigration(dist, release);

/**
 * @param {Json} value
 * @returns {Json} The value without the objects that hold nothing.
 */
function pruned(value) {
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, pruned(child)]).filter(([, child]) => !equal(child, {})));
}

/** @type {Map<string, Leaves>} */
const results = new Map();

/**
 * @param {Json} config
 * @returns {Leaves} What the migration makes of it.
 */
function result(config) {
  const text = JSON.stringify(config);
  if (!results.has(text)) results.set(text, new Map(leaves(migrated(asLoaded(config)))));
  return results.get(text) ?? new Map();
}

/** @type {(after: Leaves, before: Leaves) => Leaves} */
const added = (after, before) => new Map([...after].filter(([at, leaf]) => !equal(before.get(at), leaf)));
/** @type {(sample: Sample) => Leaves} */
const effectOf = (sample) => added(result(sample.config), result(pruned(sample.frame)));
/** @type {(at: string) => string} A leaf's path as a probe has it. */
const pattern = (at) => at.replace(/^agents\.entries/, "agents.list").replaceAll(new RegExp(`(?<=\\.)(${OWN_KEY})?\\d(?=\\.|$)`, "g"), "*");
/** @type {(at: string) => string} The same for a channel's setting and its accounts', and for an agent's and its default. */
const unscoped = (at) => at.replace(/\.accounts\.[*+]/, "").replace(/^agents\.(list\.\*|defaults)\./, "");
/** @type {(above: string, at: string) => boolean} */
const isWithin = (above, at) => `${at}.`.startsWith(`${above}.`);
/** @type {(at: string) => string} */
const parentOf = (at) => at.slice(0, Math.max(0, at.lastIndexOf(".")));
/** @type {(at: string) => string} */
const lastKey = (at) => at.slice(at.lastIndexOf(".") + 1);

/**
 * @param {Probe} probe
 * @param {0 | 1} which Of a pair of values, so that a setting and its neighbour differ.
 * @returns {Sample}
 */
function sampleOf(probe, which) {
  const pair = /url$/i.test(probe.path) ? probe.pairs?.at(-1) : probe.pairs?.[0];
  const value = probe.choice ?? pair?.[which] ?? pair?.[0] ?? null;
  return { path: probe.path, value, isChoice: "choice" in probe, config: probe.build(value), frame: probe.build() };
}

/** @type {(sample: Sample, from: string, to: string) => Sample} */
const renamed = (sample, from, to) => JSON.parse(JSON.stringify(sample).replaceAll(from, to));

/** @type {(a: Json, b: Json) => boolean} False if they give one key two values, as a key that a setting needs beside it can. */
const canJoin = (a, b) => equal(join(a, b), join(b, a));

/**
 * @param {Sample} setting
 * @param {Json} beside
 * @returns {Then | undefined} Nothing if each is migrated as it would be alone.
 */
function compare(setting, beside) {
  if (!canJoin(setting.config, beside)) return undefined;
  const both = result(join(setting.config, beside));
  if ([...both].some(([at, leaf]) => pattern(at) === setting.path && equal(leaf, setting.value))) return "stuck";
  if (!equal(both, result(join(beside, setting.config)))) return "varies";
  const without = result(join(beside, pruned(setting.frame)));
  const effect = effectOf(setting);
  const taken = [...added(effect, without).keys()].filter((at) => without.has(at));
  if (equal(both, new Map([...without, ...effect]))) return taken.length > 0 ? "wins" : undefined;
  if (equal(both, without) || equal(both, result(join(beside, setting.frame)))) return "dropped";
  const moved = [...effect].filter(([, leaf]) => equal(leaf, setting.value));
  if (moved.length === 1 && !taken.includes(moved[0][0]) && equal(both, new Map([...without, ...moved]))) return "bare";
  const joinsList = effect.size === 1 && Array.isArray(setting.value)
    && equal(both.get(taken[0]), [without.get(taken[0]), setting.value].flat());
  return joinsList ? undefined : "other"; // the setting's own row says that it merges
}

/**
 * @param {Sample} setting
 * @param {Sample} neighbour
 * @returns {Then | undefined} As compare, with each account in turn named default if the two are in different places.
 */
function compareAnywhere(setting, neighbour) {
  const found = compare(setting, neighbour.config);
  const [own, other] = [setting, neighbour].map(({ path }) => /\.accounts\.([*+])/.exec(path)?.[1]);
  if (found === "bare" && neighbour.isOld) return "other"; // it holds only until the neighbour has moved
  if (own === other || found !== "wins" && found !== "dropped") return found;
  const again = [
    ...(own ? [compare(renamed(setting, ACCOUNT, '"default"'), neighbour.config)] : []),
    ...(other ? [compare(setting, renamed(neighbour, other === "+" ? OTHER_ACCOUNT : ACCOUNT, '"default"').config)] : []),
  ];
  if (again.every((then) => then === found)) return found;
  return [found, ...again].includes("wins") ? "varies" : "other";
}

/**
 * @param {Sample} setting
 * @param {Sample[]} group
 * @returns {Sample[]} Those of the group that may matter to the setting.
 */
function suspects(setting, group) {
  if (group.length <= 1) return group;
  const all = group.map(({ config }) => config).reduce(join);
  if (canJoin(setting.config, all) && !compare(setting, all)) return [];
  const half = group.length >> 1;
  return [...suspects(setting, group.slice(0, half)), ...suspects(setting, group.slice(half))];
}

const tables = /** @type {{ release: string, schema: Schema }[]} */ (cases).map(({ schema }) => schema);
const own = tables.pop() ?? {};
const refused = [...refusedProbes(tables.reverse(), own).values()].flatMap((probes) => probes.refused)
  .filter(({ path }) => !RESHAPED.test(path));
/** @type {(probe: Probe, which: 0 | 1) => Sample[]} What a list holds can matter, so both of its values are tried. */
const samplesOf = (probe, which) =>
  (Array.isArray(probe.pairs?.[0][0]) ? [sampleOf(probe, 0), sampleOf(probe, 1)] : [sampleOf(probe, which)]);
const settings = refused.flatMap((probe) => samplesOf(probe, 0));
/** @type {(sample: Sample) => string[]} */
const placesOf = (sample) => [sample.path, ...[...effectOf(sample).keys()].map(pattern)];

const old = refused.flatMap((probe) => samplesOf(probe, 1)).map((sample) => ({ ...sample, isOld: true, places: placesOf(sample) }));
const gone = new Set(old.filter(({ isChoice }) => !isChoice).map(({ path }) => path));
const current = probesOf(own).filter(({ path }) => !UNTRIED.test(path) && !gone.has(path))
  .flatMap((probe) => samplesOf(probe, 1)).map((sample) => ({ ...sample, isOld: false, places: [sample.path] }));
const candidates = [...old, ...current].map((sample) => ({ ...sample, plain: sample.places.map(unscoped) }));

/** @type {(at: string) => string} The top-level key, or the channel. */
const topOf = (at) => /^(channels\.)?[^.]*/.exec(at)?.[0] ?? "";
/** @type {Map<string, typeof candidates>} */
const bySection = new Map();
for (const sample of candidates) {
  for (const top of new Set(sample.plain.map(topOf))) bySection.set(top, bySection.get(top) ?? []).get(top)?.push(sample);
}

/** @type {Map<string, number>} By section, how many settings the release has in it. */
const sizes = new Map();
for (let at of new Set(current.map(({ path }) => unscoped(path)))) {
  for (; at; at = parentOf(at)) sizes.set(at, (sizes.get(at) ?? 0) + 1);
}
/** @type {(at: string) => string} The widest section around a setting that is still small. */
const sectionOf = (at) => (parentOf(at) && (sizes.get(parentOf(at)) ?? 0) <= NEAR ? sectionOf(parentOf(at)) : at);

/**
 * @param {Sample} setting
 * @returns {Sample[]} The neighbours to try singly.
 */
function neighboursOf(setting) {
  const [source, ...destinations] = placesOf(setting).map(unscoped);
  const sections = destinations.map(sectionOf);
  const parents = [source, ...destinations].map(parentOf);
  const names = destinations.map(lastKey);
  const channel = /^channels\.[^.]+/.exec(destinations[0] ?? source)?.[0];
  const isNamesake = (/** @type {string} */ at) => channel !== undefined && at.startsWith("messages.") && names.includes(lastKey(at));
  const isAtDestination = (/** @type {string} */ at) => destinations.some((to) => isWithin(at, to) || isWithin(to, at));
  const tops = [source, ...destinations, ...(channel ? ["messages"] : [])].map(topOf);
  const around = [...new Set(tops.flatMap((top) => bySection.get(top) ?? []))].filter(({ path, plain, isOld }) => {
    if (isWithin(path, setting.path) || isWithin(setting.path, path)) return false;
    if (destinations.length === 0) return !isOld && parentOf(path) === parentOf(setting.path);
    const isNear = plain.some((at) => isAtDestination(at) || sections.some((section) => isWithin(section, at)));
    return isNear || parents.includes(parentOf(plain[0])) || isNamesake(path);
  });
  // What stands at a destination would hide what the others do, so it is tried singly. The others are tried together,
  // in as many rounds as one has values, with the old apart from the new and a channel's apart from its accounts'.
  const single = around.filter(({ plain }) => plain.some(isAtDestination));
  const others = around.filter((sample) => !single.includes(sample));
  const rounds = [...Map.groupBy(others, ({ path }) => path).values()]
    .flatMap((values) => values.map((sample, round) => ({ sample, round })));
  const groups = Map.groupBy(rounds, ({ sample, round }) => `${round} ${sample.isOld} ${sample.path.includes(".accounts.*")}`);
  const found = new Set([...groups.values()]
    .flatMap((group) => suspects(setting, group.map(({ sample }) => sample))).map(({ path }) => path));
  const inOtherAccount = setting.path.includes(".accounts.*") && destinations.length > 0
    ? old.filter(({ path, places }) => path.includes(".accounts.*") && places.map(unscoped).some((at) => destinations.includes(at)))
    : [];
  return [
    ...single,
    ...others.filter(({ path }) => found.has(path)),
    ...inOtherAccount.map((sample) =>
      ({ ...renamed(sample, ACCOUNT, OTHER_ACCOUNT), path: sample.path.replace("accounts.*", "accounts.+") })),
  ];
}

/** @typedef {{ path: string, value?: Json, then: Then }} Neighbour */

/**
 * Where accounts inherit a section, from their channel or from the default account, three settings can
 * matter together though no two of them do. So if one in another place matters, all of that section's count.
 * @param {Sample} setting
 * @param {Neighbour[]} found
 * @returns {Neighbour[]}
 */
function inheritedWith(setting, found) {
  const [, channel, key] = /^(channels\.[^.]+)\.([^.]+)\./.exec(unscoped(placesOf(setting)[1] ?? "")) ?? [];
  const isAccounts = (/** @type {string} */ at) => at.startsWith(`${channel}.accounts.`);
  const matters = (/** @type {Neighbour} */ n) => ["other", "stuck"].includes(n.then) && isAccounts(n.path) !== isAccounts(setting.path);
  if (!key || !found.some(matters)) return [];
  const section = `${channel}.${key}`;
  const oldKeys = old.filter(({ places }) => places.slice(1).some((at) => isWithin(section, unscoped(at))))
    .map(({ path }) => unscoped(path)).filter((at) => isWithin(channel, at)).map((at) => at.split(".")[2]);
  const places = isAccounts(setting.path) ? [channel, `${channel}.accounts.+`] : [`${channel}.accounts.*`];
  return places.flatMap((place) => [...new Set([key, ...oldKeys])].map((name) => ({ path: `${place}.${name}`, then: "other" })));
}

/**
 * Two old keys of one object may migrate well together, and yet one be dropped beside what the other has become, as Signal's are
 * beside a transport. They are fixed one by one, so each then matters to the other, and what they become is no reason to drop one.
 * @param {Sample} setting
 * @param {Neighbour[]} found Changed in place.
 */
function coupleSiblings(setting, found) {
  const parent = parentOf(setting.path);
  const ownPlace = [...effectOf(setting)].filter(([, leaf]) => equal(leaf, setting.value)).map(([at]) => pattern(at));
  const siblings = old.filter(({ path }) => path !== setting.path && parentOf(path) === parent && sizes.has(unscoped(parent)));
  for (const n of found.filter(({ path, then }) => then === "dropped" && !ownPlace.includes(path))) {
    const isWritten = (/** @type {[string, Json]} */ [at, leaf]) => isWithin(n.path, pattern(at)) && equal(n.value ?? leaf, leaf);
    for (const { path } of siblings.filter((sibling) => [...effectOf(sibling)].some(isWritten))) {
      n.then = "other";
      found.push({ path, then: "other" });
    }
  }
}

/**
 * @param {Sample} setting
 * @returns {Neighbour[]} Those that matter, each with its value only if others of its values fare otherwise.
 */
function record(setting) {
  // An empty object that stands for a value takes that from somewhere.
  if (equal(setting.value, {})) return [{ path: setting.path, then: "other" }];
  const [, ...destinations] = placesOf(setting);
  /** @type {Neighbour[]} */
  const found = [];
  for (const [path, samples] of Map.groupBy(neighboursOf(setting), (sample) => sample.path)) {
    if (found.some((wide) => wide.then === "other" && !("value" in wide) && isWithin(wide.path, path))) continue;
    const thens = samples.map((sample) => compareAnywhere(setting, sample));
    const isAlike = thens.every((then) => then === thens[0]);
    // That a value at the destination stays is the rule, and needs no row.
    if (destinations.length === 1 && path === destinations[0] && thens.every((then) => !then || then === "dropped")) continue;
    for (const [i, { value, isChoice }] of samples.entries()) {
      // No row can tell two lists apart.
      const then = thens[i] && thens.some((other) => other && other !== thens[i]) && Array.isArray(value) ? "other" : thens[i];
      if (then) found.push({ path, ...(isChoice && !isAlike && !isObject(value) && { value }), then });
    }
  }
  // The setting's row leaves out what its object gives when empty, and that an account named default may be special.
  const ofFrame = added(result(setting.frame), result(pruned(setting.frame)));
  if ([...ofFrame].some(([at, leaf]) => leaf !== false && equal(result(setting.config).get(at), leaf))) {
    found.push({ path: parentOf(setting.path), then: "other" });
  }
  const asDefault = setting.path.includes(".accounts.*") ? effectOf(renamed(setting, ACCOUNT, '"default"')) : effectOf(setting);
  if (!equal([...asDefault.keys()].map((at) => pattern(at.replace(".accounts.default.", ".accounts.*."))), destinations)) {
    found.push({ path: setting.path.replace(/accounts\.\*.*/, "accounts.default"), then: "other" });
  }
  coupleSiblings(setting, found);
  found.push(...inheritedWith(setting, found));
  const covers = (/** @type {Neighbour} */ wide, /** @type {Neighbour} */ n) =>
    wide.then === n.then && isWithin(wide.path, n.path) && (!("value" in wide) || equal(wide, n));
  return found.filter((n, i) => !found.some((wide, j) => covers(wide, n) && (j < i || !covers(n, wide))));
}

/** @type {{ path: string, value?: Json, then: Then, beside: object[] }[]} */
const rows = [];
for (const [path, samples] of Map.groupBy(settings.filter((sample) => only.test(sample.path)), (sample) => sample.path)) {
  const tried = samples.filter((sample) => !isObject(sample.value) || [...effectOf(sample).values()].some(Boolean));
  const migrating = tried.filter((sample) =>
    ![...effectOf(sample)].some(([at, leaf]) => pattern(at) === path && equal(leaf, sample.value)));
  const found = migrating.map(record);
  const lists = found.filter((_, i) => Array.isArray(migrating[i].value) && !migrating[i].isChoice);
  const isInconstant = (/** @type {Neighbour} */ n) => lists.flat().some((other) => other.path === n.path && other.then !== n.then);
  const joined = lists.flat().map((n) => /** @type {Neighbour} */ (isInconstant(n) ? { path: n.path, then: "other" } : n));
  for (const list of lists) list.splice(0, list.length, ...joined.filter((n, i) => joined.findIndex((other) => equal(other, n)) === i));
  const isAlike = migrating.length === tried.length && found.every((neighbours) => equal(neighbours, found[0]));
  for (const [i, { value, isChoice }] of migrating.slice(0, isAlike ? 1 : undefined).entries()) {
    for (const [then, neighbours] of Map.groupBy(found[i], (n) => n.then)) {
      const beside = neighbours.map((n) => ("value" in n ? { path: n.path, value: n.value } : { path: n.path }));
      rows.push({ path, ...(isChoice && (!isAlike || tried.length === 1) && { value }), then, beside });
    }
  }
  if (results.size > 20_000) results.clear();
}
// An empty object is dropped, but can count as set where accounts inherit it.
for (const { path, value } of settings.filter((sample) => equal(sample.value, {}) && effectOf(sample).size === 0)) {
  const inner = rows.find((row) =>
    parentOf(row.path) === path && row.then === "other" && JSON.stringify(row.beside).includes(".accounts."));
  if (inner) rows.push({ path, value, then: "other", beside: inner.beside });
}
await writeJsonl(rows);
finish(release, rows.length, rows.length);
