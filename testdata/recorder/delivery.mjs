// Records what becomes of a bot's reply when requests fail: its previews, its sends, whatever the
// delivery queue does afterwards, and what the reader is left with. A case's "reply" says whether it
// is long, streams, has a file or goes to a group; without one it is a short text.
//
// Real: each channel's code from the point that its module names, the turn around the model, the
// previews, the throttles, the queue and its recovery passes. Replaced: the model (delivery-agent.mjs).
// Imitated: the cadence of Telegram's polls, and a restart.
// The script answers the requests that post, edit or delete a part of the reply.
// RECORD_DEBUG=1 prints the requests and OpenClaw's queue log.
import fs from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Timer, clock, fire, setNow, tracked } from "./clock.mjs";
import { enterHome, recordEach, start } from "./common.mjs";
import { begin, debug, play } from "./play.mjs";
import { dueNext, fireAfterRefills, quiet, runOut } from "./quiet.mjs";
import { AGENT, AGENT_CONFIG, FILE, MARK, SHORT, agent, prepare } from "./delivery-agent.mjs";
import { discord } from "./delivery-discord.mjs";
import { reading } from "./delivery-chat.mjs";
import { slack } from "./delivery-slack.mjs";
import { telegram } from "./delivery-telegram.mjs";
import { whatsapp } from "./delivery-whatsapp.mjs";
import { VALIDATOR, configCheck, expose } from "./symbols.mjs";

/** @import { Case, Config, Want } from "./common.mjs" */
/** @import { Exchange } from "./play.mjs" */
/** @import { Shape } from "./delivery-agent.mjs" */
/** @import { Effect } from "./delivery-chat.mjs" */
/** @import { Symbols, Wanted } from "./symbols.mjs" */

/**
 * @typedef {Case & { reply?: Shape }} ReplyCase
 * @typedef {(params: object) => Promise<unknown>} Action
 * @typedef {{ cfg: Config, looks: boolean, stop(): unknown }} Gateway One life of a gateway.
 */

/**
 * @typedef {object} Channel
 * @property {number} limit The characters in a full message.
 * @property {Record<string, Wanted>} wanted
 * @property {(dist: string) => void} intercept Puts its requests on the script, before OpenClaw loads.
 * @property {(config: Config) => Config} configure Gives a copy with a fresh token, open to anyone.
 * @property {(turn: { symbols: Symbols, cfg: Config, accountId: string, shape?: Shape }) => Promise<void>} reply
 * @property {(request: Exchange, index: number) => Effect} effect
 */

const POLL_MS = 30_000; // an idle long poll of Telegram
const RESTART_MS = 60_000; // from the stop of a gateway to its successor's first look at the queue
const LINGER_MS = 5000; // Telegram deletes a preview up to 4 s after the turn
const GROUP_QUOTA = 20; // the requests a minute that Telegram's throttle allows a group
const DAY_MS = 86_400_000;

/** @type {Record<string, Channel>} */
const CHANNELS = { telegram, discord, slack, whatsapp };

const { modules, dist, release, cases } = start();
const home = enterHome("home", { OPENCLAW_LOG_LEVEL: process.env.RECORD_DEBUG ? "warn" : "silent" });
const file = path.join(home, ".openclaw/media/outbound", FILE);
fs.mkdirSync(path.dirname(file), { recursive: true });

let sends = 0;
const used = Object.keys(CHANNELS).filter((id) => /** @type {Case[]} */ (cases).some((c) => c.channel === id));
for (const id of used) CHANNELS[id].intercept(dist);

/**
 * @param {(params: { payloads?: unknown, preparedBatch?: unknown }, ...rest: unknown[]) => Promise<unknown>} send
 * @returns {typeof send} The same, counting the sends of the reply.
 */
const counted = (send) => tracked(async (params, ...rest) => {
  const content = JSON.stringify([params.payloads, params.preparedBatch]);
  if (!content.includes(MARK) && !content.includes(".pdf")) return send(params, ...rest);
  play.send = ++sends;
  try {
    return await send(params, ...rest);
  } finally {
    play.send = 0;
  }
});

const symbols = expose(modules, {
  ...VALIDATOR,
  ...AGENT,
  ...Object.assign({}, ...used.map((id) => CHANNELS[id].wanted)),
  deliverOutboundPayloadsCore: { wrap: counted },
  runWithGatewayIndependentRootWorkAdmission: { wrap: tracked },
  createEmptyPluginRegistry: {},
  setActivePluginRegistry: {},
  setRuntimeConfigSnapshot: {},
  createPluginRuntime: {},
  createPluginRuntimeStore: {},
  createPluginStateKeyedStore: {},
  createPluginStateSyncKeyedStore: {},
  deliverOutboundPayloadsInternal: {},
  deliverOutboundPayloads: { in: /\/deliver-[^/]*$/ },
  recoverPendingDeliveries: {},
  drainPendingDeliveries: { in: /\/delivery-queue-runtime-[^/]*$/ },
  startPendingOutboundDeliveryRecovery: {},
}, used);

const accepts = await configCheck(symbols);
const channels = used.filter((id) => symbols.has(`${id}Plugin`));
/** @type {{ channels: object[] }} */
const registry = (await symbols.load("createEmptyPluginRegistry"))();
for (const id of channels) registry.channels.push({ pluginId: id, plugin: await symbols.load(`${id}Plugin`), source: "recorder" });
/** @type {(plugins: typeof registry) => void} */
const setRegistry = await symbols.load("setActivePluginRegistry");
/** @type {(cfg: Config) => void} */
const setConfig = await symbols.load("setRuntimeConfigSnapshot");
/** @type {Action} */
const recoverAtStart = tracked(await symbols.load("recoverPendingDeliveries"));
/** @type {Action} */
const deliver = await symbols.load("deliverOutboundPayloadsInternal", "deliverOutboundPayloads");
const drainsAfterPolls = fs.readdirSync(dist).some((name) =>
  /^(monitor|probe|channel|polling).*js$/.test(name) &&
  fs.readFileSync(path.join(dist, name), "latin1").includes("Telegram reconnect drain"));

// Later bots keep their caches in the runtime that a gateway lends to its bundled plugins.
if (symbols.has("startPendingOutboundDeliveryRecovery")) {
  for (const id of channels) {
    const runtime = (await symbols.load("createPluginRuntime"))();
    if (id === "telegram") {
      const openKeyedStore = (await symbols.load("createPluginStateKeyedStore")).bind(null, id);
      const openSyncKeyedStore = (await symbols.load("createPluginStateSyncKeyedStore")).bind(null, id);
      runtime.state = { ...runtime.state, openKeyedStore, openSyncKeyedStore };
    }
    (await symbols.load("createPluginRuntimeStore"))({ pluginId: id, errorMessage: "no runtime" }).setRuntime(runtime);
  }
}

let exhausted = false;
/**
 * @param {string} line
 * @returns {void}
 */
function note(line) {
  debug(line);
  exhausted ||= /exceeded max retries|budget exhausted/.test(line);
}
const log = { child: () => log, info: note, warn: note, error: (/** @type {string} */ problem) => Object.assign(play, { problem }) };

/**
 * A restart keeps the queue on disk, and nothing that the process knew.
 * @param {Case} c
 * @returns {Promise<Gateway>}
 */
async function startGateway(c) {
  const cfg = CHANNELS[c.channel].configure(c.config);
  setRegistry(registry);
  const agents = { defaults: { ...AGENT_CONFIG.agents.defaults, ...cfg.agents?.defaults } };
  setConfig(Object.assign(cfg, AGENT_CONFIG, { agents }));
  if (symbols.has("startPendingOutboundDeliveryRecovery")) {
    return { cfg, looks: true, stop: (await symbols.load("startPendingOutboundDeliveryRecovery"))({ cfg, log }) };
  }
  recoverAtStart({ deliver, log, cfg });
  if (!drainsAfterPolls || c.channel !== "telegram" || cfg.channels?.telegram.webhookUrl) return { cfg, looks: false, stop() {} };

  /** @type {Action} */
  const drain = tracked(await symbols.load("drainPendingDeliveries"));
  const afterPoll = () => {
    if (play.outages.some(({ from, to }) => from < Date.now() && to > Date.now() - POLL_MS)) return;
    drain({ drainKey: "telegram", logLabel: "Telegram reconnect drain", cfg, log, deliver, selectEntry: () => ({ match: true }) });
  };
  const polls = new Timer("look", afterPoll, POLL_MS, true);
  return { cfg, looks: true, stop: () => polls.clear() };
}

/** @type {DatabaseSync | undefined} */
let database;

/** @returns {string[]} The entries that wait in the queue, which is a folder or a table. */
function queued() {
  const folder = path.join(home, ".openclaw/delivery-queue");
  const file = path.join(home, ".openclaw/state/openclaw.sqlite");
  const names = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  const entries = names.map((name) => fs.readFileSync(path.join(folder, name), "utf8"));
  if (!fs.existsSync(file)) return entries;
  database ??= new DatabaseSync(file, { timeout: 10_000 });
  const rows = database.prepare("SELECT entry_json FROM delivery_queue_entries WHERE status = 'pending'").all();
  return [...entries, ...rows.map((row) => String(row.entry_json))];
}

/**
 * Lets time pass, and the script's restarts happen, until nothing can move the reply.
 * @param {ReplyCase} c
 * @param {Gateway} first
 * @returns {Promise<Gateway>} The last gateway.
 */
async function live(c, first) {
  const hasQuota = c.reply?.group === true && c.channel === "telegram";
  const refills = () => hasQuota && play.requests.length >= GROUP_QUOTA;
  const advance = hasQuota ? fireAfterRefills : fire;
  let gateway = first;
  let activeAt = Date.now();
  for (await quiet(); ; await quiet(refills())) {
    if (Date.now() - play.began > DAY_MS) throw new Error(`${c.id}: the reply never ended`);
    const { name, ends = Infinity } = play.currentStep();
    const next = dueNext(refills());
    const trailing = [...clock.timers].some(({ kind, due }) => kind === "wait" || (kind === "other" && due <= activeAt + LINGER_MS));
    if (clock.busy || play.call || trailing) {
      const turn = turns;
      advance(next);
      if (turn) activeAt = Date.now();
    } else if (!queued().length) {
      return gateway;
    } else if (name === "restart") {
      debug(play.steps.shift()?.name);
      await gateway.stop();
      clock.timers.clear();
      setNow(Date.now() + RESTART_MS);
      gateway = await startGateway(c);
    } else if (play.steps[1]?.name === "restart" && ends < Infinity && ends <= (dueNext(false)?.due ?? Infinity)) {
      setNow(ends);
    } else if (gateway.looks) {
      advance(dueNext(false));
    } else {
      return gateway;
    }
  }
}

/**
 * Whether an entry that is left is worth a restart is for OpenClaw to say: it gets one, a day later.
 * @param {Config} cfg
 * @returns {Promise<boolean>}
 */
async function isParked(cfg) {
  if (!queued().length) return false;
  const { length } = play.requests;
  const made = sends;
  play.steps = [];
  setNow(Date.now() + DAY_MS);
  recoverAtStart({ deliver, log, cfg });
  await runOut();
  sends = made;
  if (queued().length) play.problem = "an entry was left in the queue";
  return play.requests.splice(length).length > 0;
}

/** How many turns are under way. */
let turns = 0;

/**
 * @param {ReplyCase} c
 * @returns {Promise<Want | null>}
 */
async function record(c) {
  if (!channels.includes(c.channel) || !accepts(c.config)) return null;
  const channel = CHANNELS[c.channel];
  setNow(Date.now() + RESTART_MS);
  begin(c);
  prepare(c.reply ?? SHORT, channel.limit, file);
  fs.writeFileSync(file, "%PDF-1.4\n1 0 obj<<>>endobj\ntrailer<<>>\n%%EOF\n");
  exhausted = false;
  sends = 0;
  const first = await startGateway(c);
  await quiet();
  turns += 1;
  tracked(channel.reply)({ symbols, cfg: first.cfg, accountId: c.account ?? "default", shape: c.reply })
    .catch((error) => debug("reply failed:", error?.stack))
    .finally(() => (turns -= 1));
  const last = await live(c, first);
  const parked = await isParked(last.cfg);
  await last.stop();
  if (agent.runs > 1) play.problem = "the model ran twice";

  const { requests } = play;
  const effects = requests.map((r, i) => ({ ...channel.effect(r, i), answer: r.step.name, at: r.endedAt - play.began }));
  for (const { at, method, answer, id, text } of effects) debug("  ", at, method, answer, id, text.slice(0, 8), text.slice(-8));
  const { may_duplicate, ...screen } = reading(effects);
  const undelivered = parked ? "parked" : "failed";
  const want = play.want(screen.seen === "whole" ? "delivered" : undelivered);
  const madeBy = (/** @type {number} */ send) => requests.filter((r, i) => (effects[i].action === "post" ? r.send : 0) === send).length;
  want.may_duplicate = may_duplicate;
  want.sends = Array.from({ length: sends }, (_, i) => madeBy(i + 1));
  want.elapsed_ms = Math.max(...effects.map(({ at }) => at));
  // On 2026.7.1 a whole turn, which block streaming needs, loads the installed plugins afresh, without Discord's.
  if (want.sends.includes(0)) throw new Error("a send made no request: OpenClaw has not loaded the channel");
  if (want.outcome === "failed") want.reason = exhausted ? "budget" : "unproven";
  if (madeBy(0)) want.unqueued = madeBy(0);
  return c.reply ? { ...want, ...screen, methods: effects.map(({ method }) => method) } : want;
}

// Starting is slow, so a case that cannot be trusted is reported and counted as skipped.
await recordEach(/** @type {ReplyCase[]} */ (cases), release, (c) =>
  record(c).catch((error) => (console.error(`${c.id}: ${error.message}`), null)));
