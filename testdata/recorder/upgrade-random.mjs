// Measures `check --fix` against a release's own migration, on random configs of old settings and their neighbours, split into includes.
//
//   RETRYLINT=BINARY SEED=1 COUNT=500 record upgrade-random RELEASE TABLES.jsonl
//
// The tables are those of upgrade.mjs. A safe fix agrees if the release migrates the fixed config to the same as the unfixed one,
// and accepts the fixed config if retrylint does. `compare` agrees if it is right about whether the release can mend the config,
// were that in one file. The output is the configs that disagree, as cases for upgrade-files.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { isDeepStrictEqual as equal } from "node:util";
import { enterHome, finish, readBundles, requireExport, start, writeJsonl } from "./common.mjs";
import { asLoaded, join, leaves } from "./upgrade-configs.mjs";
import { loadMigration } from "./upgrade-migration.mjs";
import { isObject, probesOf, refusedProbes } from "./upgrade-probes.mjs";

/** @import { Json, JsonObject, Probe, Schema } from "./upgrade-probes.mjs" */

const { RETRYLINT = "retrylint", SEED = "1", COUNT = "500", UNSAFE = "" } = process.env;
const { dist, release, cases } = start();
const home = enterHome("random");
const { read, migrated } = await loadMigration(dist, release);
const resolveIncludes = /** @type {(config: Json, file: string) => Json} */ (
  await requireExport(readBundles(dist, /^includes-/), "resolveConfigIncludes"));
/** @type {{ parse: (text: string) => Json }} */
const json5 = createRequire(path.join(dist, "index.js"))("json5");

let state = Number(SEED);
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
/** @type {<T>(items: T[]) => T} */
const pick = (items) => items[Math.floor(random() * items.length)];
/** @type {<T>(items: T[]) => T[]} */
const shuffled = (items) => items.map((item) => ({ item, rank: random() })).sort((a, b) => a.rank - b.rank).map(({ item }) => item);

/**
 * @param {Probe} probe
 * @returns {Json} A config with one of the probe's values, in one of three accounts if it is an account's.
 */
function configOf(probe) {
  const pair = /url$/i.test(probe.path) ? probe.pairs?.at(-1) : probe.pairs?.[0];
  const text = JSON.stringify(probe.build(probe.choice ?? pick(pair ?? [])));
  return JSON.parse(text.replace('"accounts":{"own3"', `"accounts":{"${pick(["own3", "own3", "other", "default"])}"`));
}

const tables = /** @type {{ schema: Schema }[]} */ (cases).map(({ schema }) => schema);
const own = tables.pop() ?? {};
/** @type {(at: string) => string[]} */
const keysOf = (at) => at.replace(/\.accounts\.[^.]+/, "").replace(/^agents\.(list\.\*|entries\.[^.]+|defaults)\./, "").split(".");
const old = [...refusedProbes(tables.reverse(), own).values()].flatMap(({ refused }) => refused).map((probe) => {
  const before = new Map(leaves(migrated(asLoaded(probe.build()))));
  const written = leaves(migrated(asLoaded(configOf(probe)))).filter(([at]) => !before.has(at)).map(([at]) => at);
  return { probe, places: [probe.path, ...written].map(keysOf) };
});
const current = probesOf(own).filter((probe) => !probe.path.startsWith("plugins.load"));
const all = [...old, ...current.map((probe) => ({ probe, places: [keysOf(probe.path)] }))];
// Each old key at the top of a migration is as likely as another, however many settings it has below it.
const moving = [...Map.groupBy(old.filter(({ places }) => places.length > 1), ({ places }) => places[0].slice(0, 3).join(".")).values()];

/** @returns {Json} A few old settings, each with others from around its source or its destination. */
function randomConfig() {
  const probes = Array.from({ length: pick([1, 2, 3]) }, () => (random() < 0.85 ? pick(pick(moving)) : pick(old))).flatMap((setting) => {
    const neighbours = Array.from({ length: pick([1, 2, 3, 4]) }, () => {
      const place = pick(setting.places);
      const section = place.slice(0, Math.max(place[0] === "channels" ? 2 : 1, place.length - pick([0, 1, 1, 2])));
      return pick((random() < 0.4 ? old : all).filter(({ places }) => places.some((keys) => section.every((key, i) => keys[i] === key))));
    });
    return [setting, ...neighbours].filter(Boolean).map(({ probe }) => probe);
  });
  return shuffled(probes).map(configOf).reduce(join);
}

/**
 * @param {Json} value
 * @param {Record<string, string>} files Gains the files that the text includes.
 * @param {number} odds Of each object or list going to another file, whole or in part.
 * @returns {string} The value as JSON5, with comments.
 */
function write(value, files, odds) {
  const include = (/** @type {Json} */ part) => {
    const name = `part${Object.keys(files).length}.json5`;
    files[name] = "";
    files[name] = write(part, files, odds / 2);
    return `$include: "./${name}"`;
  };
  if (!isObject(value)) return JSON.stringify(value);
  const members = Object.entries(value);
  const shared = random() < odds ? members.filter(() => random() < 0.6) : [];
  if (shared.length === members.length && shared.length > 0) return `{ ${include(value)} }`;
  // A member may be in both files: an object's keys are shared out, and a list is joined.
  const halves = new Map(shared.map(([key, child]) => [key, random() < 0.5 ? halve(child) : [child]]));
  const lines = members.map(([key, child]) => /** @type {const} */ ([key, halves.has(key) ? halves.get(key)?.[1] : child]))
    .flatMap(([key, child]) => (child === undefined ? [] : [`${JSON.stringify(key)}: ${write(child, files, odds)},`]));
  if (shared.length > 0) lines.unshift(`${include(Object.fromEntries([...halves].map(([key, [first]]) => [key, first])))},`);
  return `{${lines.map((line) => line + pick([" ", "\n", "\n", " // note\n"])).join("")}}`;
}

/**
 * @param {Json} value
 * @returns {Json[]} The value as an included part and, if it can be split, another that is laid over it.
 */
function halve(value) {
  if (Array.isArray(value)) return value.every((item) => typeof item === "string") && /^lab/.test(`${value[0]}`)
    ? [value, ["lab/more"]] : [value];
  if (!isObject(value)) return [value];
  const parts = Object.entries(value).map(([key, child]) => ({ key, halves: random() < 0.7 ? halve(child) : [undefined, child] }));
  return [0, 1].map((i) => Object.fromEntries(parts.flatMap(({ key, halves }) => (halves[i] === undefined ? [] : [[key, halves[i]]]))));
}

/** @type {(file: string) => Json} */
const load = (file) => resolveIncludes(json5.parse(fs.readFileSync(file, "utf8")), file);

/**
 * @param {Json} config
 * @returns {Map<string, Json>} What the release makes of it, less two orders that mean nothing: of search paths, and across kinds of media.
 */
function outcome(config) {
  const sorted = (/** @type {string} */ key, /** @type {Json} */ value) =>
    (key === "extraPaths" && Array.isArray(value) ? value.map((item) => JSON.stringify(item)).sort() : value);
  /** @type {{ tools?: { media?: { models?: Json } } }} */
  const result = JSON.parse(JSON.stringify(migrated(asLoaded(config))), sorted);
  const media = result.tools?.media;
  if (media && Array.isArray(media.models)) {
    const models = /** @type {{ capabilities?: string[] }[]} */ (media.models);
    media.models = Object.fromEntries(["image", "audio", "video"].map((kind) =>
      [kind, /** @type {Json[]} */ (models.filter(({ capabilities }) => capabilities?.includes(kind) ?? true))]));
  }
  const isSet = (/** @type {[string, Json]} */ [at, leaf]) => !equal(leaf, []) && !(at.endsWith(".captureContent") && leaf === false);
  return new Map(leaves(/** @type {Json} */ (result)).filter(isSet));
}

const configs = Array.from({ length: Number(COUNT) }, (_, i) => {
  /** @type {Record<string, string>} */
  const files = {};
  files["openclaw.json"] = write(randomConfig(), files, pick([0, 0.15, 0.3]));
  const main = path.join(home, String(i), "openclaw.json");
  fs.mkdirSync(path.dirname(main));
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(home, String(i), name), text);
  return { id: `neighbours-${SEED}-${i}`, files, main, before: load(main) };
});
const flags = ["--whole", "--openclaw", release, "--fix", "--format", "json", ...(UNSAFE ? ["--unsafe-fixes"] : [])];
const run = spawnSync(RETRYLINT, ["check", ...flags, ...configs.map(({ main }) => main)], { encoding: "utf8", maxBuffer: 1 << 28 });
console.error(run.stderr);
/** @type {{ file: string, severity: string }[]} */
const findings = JSON.parse(run.stdout).findings;
const stillRefused = new Set(findings.filter(({ severity }) => severity === "error").map(({ file }) => path.dirname(file)));

const tally = { configs: configs.length, withIncludes: 0, changed: 0, mended: 0, healed: 0 };
const records = [];
fs.mkdirSync(path.join(home, ".openclaw"), { recursive: true });
const live = path.join(home, ".openclaw", "openclaw.json");
const verdictOn = (/** @type {Json} */ config) => {
  fs.writeFileSync(live, JSON.stringify(config));
  return read();
};
for (const { id, files, main, before } of configs) {
  const heals = (await verdictOn(before)).written !== undefined;
  const compared = spawnSync(RETRYLINT, ["compare", "--config", live, "--openclaw", "2026.7.1", "--to", release, "--format", "json"]);
  /** @type {{ upgrade: { heals: boolean, cause: string } }} */
  const { upgrade } = JSON.parse(compared.stdout.toString() || '{"upgrade":{"heals":false,"cause":"error"}}');
  tally.healed += Number(heals);
  if (upgrade.heals !== heals) records.push({ id, files: { "openclaw.json": JSON.stringify(before) }, differs: [`(${upgrade.cause})`] });

  const after = load(main);
  tally.withIncludes += Number(Object.keys(files).length > 1);
  if (equal(before, after)) continue;
  tally.changed++;
  const [want, got] = [outcome(before), outcome(after)];
  const differs = [...new Set([...want.keys(), ...got.keys()])].filter((at) => !equal(want.get(at), got.get(at)));
  if (!stillRefused.has(path.dirname(main))) {
    tally.mended++;
    if (heals && !(await verdictOn(after)).valid) differs.push("(refused)");
  }
  if (differs.length > 0) records.push({ id, files, differs, before, after });
}
console.error(tally);
await writeJsonl(records);
finish(release, records.length, records.length);
