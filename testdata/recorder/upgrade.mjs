// Records what a release's start-up migration does with each setting that it refuses, and whether its gateway then starts.
//
// The cases are key tables, { release, schema }, oldest first and ending with this release's own.
// The output is this release's rows of internal/openclaw/fates/fates.jsonl. `upgrade` runs all of it.
// ONLY=REGEXP keeps to the paths and situations that match.
import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual as equal } from "node:util";
import { enterHome, finish, start, writeJsonl } from "./common.mjs";
import { runGateway } from "./gateway-start.mjs";
import { asLoaded } from "./upgrade-configs.mjs";
import { loadMigration } from "./upgrade-migration.mjs";
import { isObject, OWN_KEY, refusedProbes } from "./upgrade-probes.mjs";

/** @import { Reading } from "./upgrade-migration.mjs" */
/** @import { Json, JsonObject, Probe, Schema } from "./upgrade-probes.mjs" */

/**
 * @typedef {object} Row
 * @property {string} path
 * @property {Json} [value] Set if the row holds for this value alone.
 * @property {"dropped" | "moved" | "converted" | "stuck"} fate A value is moved as it is, or converted.
 * @property {string} [to]
 * @property {JsonObject} [writes] Fixed values that the migration writes too, by path.
 * @property {number} [times] A converted number is multiplied by this.
 * @property {boolean} [computed] It also writes something that is worked out from the value.
 * @property {boolean} [merges] A list that is at `to` already gains the items.
 */

/** @typedef {Map<string, Json>} Leaves */

const STAMP = { meta: { lastTouchedAt: "2026-07-04T10:00:00.000Z" } };

const { dist, release, cases } = start();
const only = new RegExp(process.env.ONLY ?? "");
const { NODE_COMPILE_CACHE = "" } = process.env;
let home = enterHome("probes");

const { read, migrated } = await loadMigration(dist, release);

/**
 * @param {Json} config
 * @param {string} [name]
 */
function save(config, name = "openclaw.json") {
  const file = path.join(home, ".openclaw", name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(config));
}

/**
 * @param {Json} config
 * @returns {Promise<Reading>}
 */
function ask(config) {
  save(config);
  return read();
}

/**
 * @param {Json | undefined} value
 * @param {string[]} [at]
 * @returns {[string, Json][]} By path, with * for an index or a key of the probe's own. A list without objects is one leaf.
 */
function leaves(value, at = []) {
  if (Array.isArray(value) && value.some(isObject)) return value.flatMap((item) => leaves(item, [...at, "*"]));
  if (!isObject(value)) return value === undefined ? [] : [[at.join("."), value]];
  return Object.entries(value).flatMap(([key, child]) => leaves(child, [...at, key.startsWith(OWN_KEY) && /\d$/.test(key) ? "*" : key]));
}

/** @type {Map<string, { leaves: Leaves, sound: boolean }>} */
const baselines = new Map();

/**
 * @param {Probe} probe
 * @returns {Promise<{ leaves: Leaves, sound: boolean }>} What is written when the probe's setting is left out, and whether that is valid.
 */
async function baseline(probe) {
  const config = /** @type {JsonObject} */ (probe.build());
  const key = JSON.stringify(config);
  if (!baselines.has(key)) {
    // Every release migrates lastTouchedAt, so there is something to write. Without a required key there is no plan.
    const { written } = await ask({ ...config, ...STAMP });
    baselines.set(key, { leaves: new Map(leaves(written ?? migrated(config))), sound: written !== undefined });
  }
  return baselines.get(key) ?? { leaves: new Map(), sound: false };
}

/**
 * @param {Probe} probe
 * @param {Json} value
 * @returns {boolean} Whether the migration leaves the setting where it is.
 */
function isLeftAlone(probe, value) {
  return new Map(leaves(migrated(asLoaded(probe.build(value))))).has(probe.path.replace(/^agents\.list/, "agents.entries"));
}

/**
 * @param {Probe} probe
 * @param {Json} value
 * @returns {Promise<Leaves | "accepted" | "no plan">} What the value adds to the file that the release writes.
 */
async function effect(probe, value) {
  const { valid, written } = await ask(probe.build(value));
  if (valid) return "accepted";
  if (!written) return "no plan";
  const { leaves: before } = await baseline(probe);
  // A section that loses a setting may be marked as off, which it was anyway, unless the setting itself says so.
  const off = probe.path.endsWith(".disabled") ? "" : probe.path.replace(/[^.]+$/, "enabled");
  return new Map(leaves(written).filter(([at, leaf]) => !equal(before.get(at), leaf) && !(at === off && leaf === false)));
}

/**
 * @param {[string, Json][]} entries
 * @returns {{ writes?: JsonObject }}
 */
const writing = (entries) => (entries.length > 0 ? { writes: Object.fromEntries(entries) } : {});

/**
 * @param {Probe} probe
 * @param {string} to
 * @param {Json[]} lists
 * @returns {Promise<boolean>} Whether the first list joins the second, when that is at `to` already.
 */
async function merges(probe, to, [moving, present]) {
  const config = /** @type {JsonObject} */ (probe.build(moving));
  if (!Array.isArray(moving) || to.includes("*")) return false;
  const keys = to.split(".");
  keys.slice(0, -1).reduce((at, key) => /** @type {JsonObject} */ (at[key] ??= {}), config)[keys[keys.length - 1]] = present;
  const after = new Map(leaves((await ask(config)).written)).get(to);
  return Array.isArray(after) && after.length > 1;
}

/**
 * The row of a setting that takes many values: what follows the value is where it went.
 * @param {Probe} probe
 * @returns {Promise<Row[]>} None if the release accepts it, or if what stops the migration may be the keys beside it.
 */
async function openRows(probe) {
  const { path: at, pairs = [] } = probe;
  for (const [a, b] of pairs) {
    const first = await effect(probe, a);
    if (first === "accepted") return [];
    if (first === "no plan") {
      if (isLeftAlone(probe, a)) return [{ path: at, fate: "stuck" }];
      continue;
    }
    if (first.size === 0) return [{ path: at, fate: "dropped" }];
    const second = await effect(probe, b);
    if (typeof second === "string") continue;
    const following = [...first.keys()].filter((key) => !equal(first.get(key), second.get(key)) || equal(first.get(key), a));
    const fixed = writing([...first].filter(([key]) => !following.includes(key)));
    const to = following.find((key) => equal(first.get(key), a));
    const [times, timesAgain] = [Number(first.get(following[0])) / Number(a), Number(second.get(following[0])) / Number(b)];
    if (!to && following.length === 1 && times === timesAgain) return [{ path: at, fate: "converted", to: following[0], ...fixed, times }];
    if (!to) return [{ path: at, fate: "converted", to: following[0] ?? [...first.keys()][0], ...fixed,
      ...(following.length > 0 && { computed: true }) }];
    return [{ path: at, fate: "moved", to, ...fixed, ...(following.length > 1 && { computed: true }),
      ...((await merges(probe, to, [a, b])) && { merges: true }) }];
  }
  return (await baseline(probe)).sound ? [{ path: at, fate: "stuck" }] : [];
}

/**
 * @param {Probe} probe
 * @returns {Promise<Row[]>} The row of one choice, unless the release accepts it.
 */
async function choiceRows(probe) {
  const { path: at, choice: value = null } = probe;
  const added = await effect(probe, value);
  if (added === "accepted") return [];
  if (added === "no plan") return isLeftAlone(probe, value) || (await baseline(probe)).sound ? [{ path: at, value, fate: "stuck" }] : [];
  if (added.size === 0) return [{ path: at, value, fate: "dropped" }];
  const last = at.slice(at.lastIndexOf("."));
  const same = [...added.keys()].filter((key) => equal(added.get(key), value));
  const to = same.find((key) => key.endsWith(last)) ?? same[0];
  if (!to) return [{ path: at, value, fate: "converted", to: [...added.keys()][0], ...writing([...added]) }];
  return [{ path: at, value, fate: "moved", to, ...writing([...added].filter(([key]) => key !== to)) }];
}

/**
 * @param {Probe[]} probes Those of one path.
 * @param {boolean} keyIsGone False if the release still has the key, and refuses only some values.
 * @returns {Promise<Row[]>} One row for all values, where they fare alike.
 */
async function pathRows(probes, keyIsGone) {
  /** @type {Row[]} */
  const rows = [];
  for (const probe of probes) rows.push(...(await (probe.pairs ? openRows(probe) : choiceRows(probe))));
  const empties = rows.filter(({ value }) => typeof value === "object");
  const others = rows.filter((row) => !empties.includes(row));
  const general = others.map(({ value, ...row }) => row);
  if (keyIsGone && general.length > 0 && general.every((row) => equal(row, general[0]))) return [...empties, general[0]];
  // Types that fare differently cannot share a row, and so get none.
  const open = others.filter((row) => !("value" in row));
  return rows.filter((row) => "value" in row || (row === open[0] && open.every((other) => equal(other, row))));
}

const TELEGRAM = { channels: { telegram: { enabled: false, retry: { attempts: 5 } } } };
const QUIET = {
  gateway: { mode: "local", bind: "loopback", port: 18789, auth: { mode: "token", token: "FAKE-gateway-token" } },
  discovery: { mdns: { mode: "off" } }, update: { checkOnStart: false }, plugins: { allow: ["telegram"] },
};

/**
 * Faults that are not one setting's. Those marked `run` get a real start; `stuck` stands for every file without a plan.
 * @type {Record<string, { config: JsonObject, run?: boolean }>}
 */
const SITUATIONS = {
  core: { config: { ...STAMP, ...TELEGRAM }, run: true },
  telegram: { config: TELEGRAM, run: true },
  include: { config: { ...STAMP, logging: { $include: "./part.json5" } } },
  stuck: { config: { ...STAMP, gatewya: {} }, run: true },
  "no-default-agent": { config: { agents: { list: [{ id: "home" }, { id: "work" }] } }, run: true },
  "default-agent": { config: { ...STAMP, agents: { list: [{ id: "home", default: true }, { id: "work" }] } } },
  "no-default-entry": { config: { agents: { entries: { home: {}, work: {} } } } },
  "two-default-agents": { config: { agents: { list: [{ id: "home", default: true }, { id: "work", default: true }] } } },
  "repeated-id": { config: { agents: { list: [{ id: "home", default: true }, { id: "home" }] } } },
  "irregular-id": { config: { agents: { list: [{ id: "My Bot", default: true }, { id: "work" }] } } },
  "unknown-binding": { config: { ...STAMP, bindings: [{ agentId: "office", match: { channel: "telegram" } }] } },
  "list-and-entries": { config: { agents: { list: [{ id: "home" }], entries: { work: {} } } } },
  "default-and-ownership": { config: { ...STAMP, agents: { ownership: "explicit", entries: { home: { default: true }, work: {} } } } },
  "open-tailscale": { config: { ...STAMP, gateway: { bind: "lan", tailscale: { mode: "serve" } } } },
  "bare-provider": { config: { ...STAMP, models: { providers: { lab: { baseUrl: "https://c.example.com" } } } } },
  "misspelt-channel": { config: { ...STAMP, channels: { telegrma: { enabled: true } } } },
};

const tables = /** @type {{ release: string, schema: Schema }[]} */ (cases);
const own = tables.pop();
if (own?.release !== release) throw new Error(`the last table is not that of ${release}`);

/** @type {object[]} */
const rows = [];
const probed = [...refusedProbes(tables.map(({ schema }) => schema).reverse(), own.schema)].filter(([at]) => only.test(at));
for (const [at, probes] of probed) {
  const found = await pathRows(probes.refused, probes.keyIsGone);
  if (found.length === 0) console.error(`no row for ${at}`);
  rows.push(...found);
}
for (const [situation, { config, run }] of Object.entries(SITUATIONS).filter(([name]) => only.test(name))) {
  home = enterHome(situation);
  save({}, "part.json5");
  const { valid, written } = await ask({ ...QUIET, ...config });
  if (valid) continue;
  home = enterHome(`${situation}-start`);
  save({ ...QUIET, ...config });
  rows.push({ situation, heals: written !== undefined, ...(run && { gateway: await runGateway(dist, NODE_COMPILE_CACHE) }) });
}
await writeJsonl(rows);
finish(release, rows.length, rows.length);
