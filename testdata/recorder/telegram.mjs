// Records what OpenClaw does when outbound Telegram requests fail.
//
// Each distinct id is run once, whatever release it names, so a recorded file is valid input.
// A config the release rejects is skipped, unless the case has "config_valid": false and the release
// still has a retry block: such a case hands the config straight to the send function.
//
// The real send functions, Bot API client, throttler and HTTP client all run, against a mock on
// 127.0.0.1. Only three things are replaced: the clock, the jitter draw, and the socket of a request
// whose scripted fault loopback cannot produce. RECORD_DEBUG=1 prints a trace.
import crypto from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import { createRequire, syncBuiltinESMExports } from "node:module";
import net from "node:net";
import path from "node:path";
import { OK, declaring, enterHome, finish, parseScript, readBundles, requireExport, start, writeJsonl } from "./common.mjs";

/** @import { Case, Config, Outcome, Step, Want } from "./common.mjs" */

/**
 * One call to fetch. It gets a step, and so counts as a request, once it asks for a connection.
 * @typedef {object} Call
 * @property {string} [method] The Bot API method.
 * @property {Step} [step]
 * @property {number} startedAt
 * @property {number} endedAt
 * @property {number} [backoff] How long OpenClaw's retry loop slept before it.
 * @property {"answer" | "connect"} [stalled] What it is waiting for in vain.
 * @property {() => void} [release] Ends a stalled connect.
 * @property {boolean} [html]
 * @property {string} [part] The label of the chunk it carried.
 */

/**
 * The state of the case being recorded.
 * @typedef {object} Run
 * @property {Step[]} steps
 * @property {number} draw
 * @property {number} chat
 * @property {(Call & { step: Step })[]} requests
 * @property {number} backoff Sleep since the last request.
 * @property {Call | null} call The call in flight.
 * @property {string} [problem] Why the recording cannot be trusted.
 */

/**
 * @typedef {"throttle" | "refill" | "http-tick" | "deadline" | "connect" | "backoff"} TimerKind
 * @typedef {(...args: unknown[]) => void} Callback
 * @typedef {(...args: unknown[]) => Promise<{ ok?: boolean } | undefined>} Send
 */

const { dist, release, cases } = start();
/** @type {Callback} */
const debug = process.env.RECORD_DEBUG ? (...args) => console.error(" ", ...args) : () => {};

const home = enterHome("home", { OPENCLAW_LOG_LEVEL: "silent" });
const mediaFile = path.join(home, "sample.pdf");
const MEDIA_BYTES = "%PDF-1.4\n1 0 obj<<>>endobj\ntrailer<<>>\n%%EOF\n";
fs.writeFileSync(mediaFile, MEDIA_BYTES);

/** @type {Run} */
let run;

// ---- Virtual clock. Only timers that shape a send are virtual; the caller's frames tell which. ----
const real = { setTimeout, clearTimeout, setInterval };
/** @returns {Promise<unknown>} */
const nextTurn = () => new Promise(setImmediate);
/** @type {Set<Timer>} */
const timers = new Set();
let now = Date.now();
Date.now = () => now;

/** @returns {string[]} The frames above the timer function that asks. */
const callers = () => String(new Error().stack).split("\n").slice(3, 8);

/**
 * @param {string[]} frames
 * @returns {TimerKind | null}
 */
function timerKind(frames) {
  if (/[\\/]bottleneck[\\/]/.test(frames[0])) return "throttle";
  if (/undici[\\/]lib[\\/]util[\\/]timers/.test(frames[0])) return "http-tick";
  if (/grammy[\\/]out[\\/]core[\\/]client|\brunFetch\b/.test(frames[0])) return "deadline";
  const text = frames.join("\n");
  if (/sleep/i.test(text) && /\bretryAsync\b/.test(text)) return "backoff";
  return null;
}

class Timer {
  /**
   * @param {TimerKind} kind
   * @param {() => void} fn
   * @param {number} ms
   */
  constructor(kind, fn, ms) {
    this.kind = kind;
    this.fn = fn;
    this.ms = ms;
    this.due = now + ms;
    timers.add(this);
  }
  /** @returns {this} */
  refresh() {
    this.due = now + this.ms;
    timers.add(this);
    return this;
  }
  /** @returns {this} */
  ref() { return this; }
  /** @returns {this} */
  unref() { return this; }
}

/**
 * @param {Callback} fn
 * @param {number} ms
 * @param {...unknown} args
 * @returns {Timer | NodeJS.Timeout}
 */
function virtualTimeout(fn, ms, ...args) {
  const kind = timerKind(callers());
  if (!kind) return real.setTimeout(fn, ms, ...args);
  // Node drops the fraction, and turns a delay outside 1..2^31-1 into 1 ms. Zero stays zero here.
  const delay = !ms ? 0 : ms >= 1 && ms <= 2 ** 31 - 1 ? Math.trunc(ms) : 1;
  if (kind === "backoff") run.backoff += delay;
  return new Timer(kind, () => fn(...args), delay);
}

/**
 * @param {Callback} fn
 * @param {number} ms
 * @param {...unknown} args
 * @returns {Timer | NodeJS.Timeout}
 */
function virtualInterval(fn, ms, ...args) {
  const refills = /bottleneck[\\/]lib[\\/]LocalDatastore/.test(callers()[0]);
  return refills ? new Timer("refill", fn, ms) : real.setInterval(fn, ms, ...args);
}

/**
 * @param {Timer | NodeJS.Timeout} timer
 * @returns {void}
 */
function clearTimer(timer) {
  if (timer instanceof Timer) timers.delete(timer);
  else real.clearTimeout(timer); // clears an interval too
}

Object.assign(globalThis, {
  setTimeout: virtualTimeout,
  setInterval: virtualInterval,
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
});

/**
 * Fires the earliest timer that may end the current wait. Time stands still during real I/O.
 * @returns {boolean} Whether one fired.
 */
function advance() {
  const stalled = run.call?.stalled;
  if (run.call && !stalled) return false;
  const kinds = !stalled ? ["backoff", "throttle"]
    : ["throttle", "deadline", stalled === "answer" ? "http-tick" : "connect"];
  let next;
  for (const t of timers) if (kinds.includes(t.kind) && (!next || t.due < next.due)) next = t;
  if (!next) return false;
  const jump = Math.max(0, next.due - now);
  now += jump;
  timers.delete(next);
  for (const t of [...timers]) {
    if (t.kind === "http-tick" && stalled !== "answer") t.due += jump;
    if (t.kind === "refill" && t.due <= now) t.refresh().fn();
  }
  next.fn();
  return true;
}

// ---- Jitter: the draw is four random bytes divided by 2^32; pin it exactly. ----
const randomBytes = crypto.randomBytes;
Object.assign(crypto, {
  randomBytes: (/** @type {number} */ size, /** @type {[]} */ ...rest) =>
    run && size === 4 && new Error().stack?.includes("generateSecureFraction")
      ? { readUInt32BE: () => run.draw * 2 ** 32 }
      : randomBytes(size, ...rest),
});

// ---- Scripts and the mock Bot API ----
/** @type {Record<number, string>} */
const TEXT = {
  400: "Bad Request: chat not found", 401: "Unauthorized", 403: "Forbidden: bot was blocked by the user",
  404: "Not Found", 408: "Request Timeout", 409: "Conflict: terminated by other getUpdates request",
  421: "Misdirected Request", 429: "Too Many Requests", 500: "Internal Server Error",
  502: "Bad Gateway", 503: "Service Unavailable", 504: "Gateway Timeout",
};
/** @type {Record<string, string>} */
const SOCKET_STUBS = { ENOTFOUND: "getaddrinfo", EAI_AGAIN: "getaddrinfo", ETIMEDOUT: "connect" };
const STUBBED = [...Object.keys(SOCKET_STUBS), "connect-timeout", "fetch-failed"];
const ON_WIRE = ["ok", "parse-error", "ECONNRESET", "ECONNREFUSED", "socket-closed", "timeout", ...Object.keys(TEXT)];

/**
 * @param {string} name
 * @returns {boolean}
 */
const canServe = (name) => STUBBED.includes(name) || ON_WIRE.includes(name);

let messageId = 100;

/**
 * @param {http.IncomingMessage} req
 * @param {http.ServerResponse} res
 * @param {string} body
 * @returns {unknown}
 */
function answer(req, res, body) {
  const call = run.call;
  if (!call?.step) throw new Error("a request arrived that no script step accounts for");
  const { name, options } = call.step;
  call.html = body.includes("parse_mode");
  call.part = /part(\d)/.exec(body)?.[1] ?? "0";
  if (call.method === "sendDocument" && !body.includes(MEDIA_BYTES)) run.problem = "an upload arrived without its file";
  if (name === "ECONNRESET") return req.socket.resetAndDestroy();
  if (name === "socket-closed") return req.socket.end();
  if (name === "timeout") return void (call.stalled = "answer");

  const { retry_after: retryAfter, body: shape, ...headers } = options;
  const status = name === "ok" ? 200 : name === "parse-error" ? 400 : Number(name);
  /** @type {Record<string, unknown>} */
  let json = { ok: false, error_code: status, description: TEXT[status] };
  if (name === "parse-error") json.description = "Bad Request: can't parse entities: Unsupported start tag at byte offset 0";
  if (retryAfter !== undefined) json.parameters = { retry_after: Number(retryAfter) };
  if (retryAfter !== undefined && status === 429) json.description += `: retry after ${retryAfter}`;
  if (name === "ok") {
    /** @type {Record<string, unknown>} */
    const message = { message_id: ++messageId, date: Math.floor(now / 1000), chat: { id: run.chat, type: "private" } };
    if (call.method === "sendPoll") message.poll = { id: String(messageId) };
    json = { ok: true, result: call.method === "setMessageReaction" ? true : message };
  }
  // One connection per request, so that each scripted socket fault meets its own request.
  res.writeHead(status, { "content-type": shape === "html" ? "text/html" : "application/json", connection: "close", ...headers });
  res.end(shape === "html" ? `<html><body><h1>${status} ${TEXT[status]}</h1></body></html>` : JSON.stringify(json));
}

/**
 * @param {net.Server} server
 * @returns {Promise<number>} Its port.
 */
async function listen(server) {
  await new Promise((done) => server.listen(0, "127.0.0.1", () => done(null)));
  return /** @type {net.AddressInfo} */ (server.address()).port;
}

const mock = http.createServer({ requestTimeout: 0 }, (req, res) => {
  /** @type {Buffer[]} */
  const parts = [];
  req.on("data", (d) => parts.push(d)).on("end", () => answer(req, res, Buffer.concat(parts).toString("latin1")));
});
const mockPort = await listen(mock);
const spare = net.createServer();
const closedPort = await listen(spare);
await new Promise((done) => spare.close(done));

// ---- Watching the HTTP client. A request counts once it asks for a connection. ----
const undici = createRequire(path.join(dist, "../package.json"))("undici");

/**
 * @param {string} [method]
 * @returns {Call}
 */
const newCall = (method) => ({ method, startedAt: NaN, endedAt: NaN });

/**
 * @param {Call} call
 * @returns {Step} The step that it meets.
 */
function startRequest(call) {
  const step = run.steps.shift() ?? OK;
  run.requests.push(Object.assign(call, { step, startedAt: now, backoff: run.backoff }));
  run.backoff = 0;
  return step;
}

/**
 * @param {net.Socket} socket
 * @param {Error} error
 * @returns {net.Socket}
 */
const fail = (socket, error) => socket.on("error", () => {}).destroy(error);

const connect = net.connect;

/**
 * @param {net.TcpNetConnectOpts} options
 * @param {() => void} [listener]
 * @returns {net.Socket}
 */
function scriptedConnect(options, listener) {
  let call = run?.call;
  if (call?.step?.name === "421") {
    // The HTTP client repeats a 421 by itself, inside the same fetch call.
    call.endedAt = now;
    call = run.call = newCall(call.method);
  }
  if (!call || call.step || Number(options.port) !== mockPort) {
    if (call) run.problem = "a connection was opened that no script step accounts for";
    return fail(new net.Socket(), new Error("unscripted connection"));
  }
  const { name } = startRequest(call);
  if (name === "fetch-failed") return fail(new net.Socket(), new Error("")); // only right after a 421
  if (name in SOCKET_STUBS) {
    const syscall = SOCKET_STUBS[name];
    return fail(new net.Socket(), Object.assign(new Error(`${syscall} ${name} mock.invalid`), { code: name, syscall }));
  }
  if (name === "connect-timeout") {
    const socket = new net.Socket();
    const timer = new Timer("connect", () => call.release?.(), 10_000); // the HTTP client's connect limit
    call.release = () => (timers.delete(timer), fail(socket, new undici.errors.ConnectTimeoutError()));
    call.stalled = "connect";
    return socket;
  }
  return connect({ ...options, port: name === "ECONNREFUSED" ? closedPort : mockPort }, listener);
}
Object.assign(net, { connect: scriptedConnect });

const fetch = undici.fetch;

/**
 * @param {string | URL} url
 * @param {RequestInit} [init]
 * @returns {Promise<Response>}
 */
undici.fetch = async (url, init) => {
  const state = run;
  if (state.call) state.problem = "two requests overlapped";
  state.call = newCall(String(url).split("/").pop());
  try {
    if (state.steps[0]?.name === "fetch-failed") {
      new undici.Request(url, init); // the argument checks a real call makes first
      startRequest(state.call);
      throw new TypeError("fetch failed");
    }
    return await fetch(url, init);
  } catch (error) {
    const { message, cause } = /** @type {Error & { cause?: { code?: string } }} */ (error ?? {});
    debug(state.call.method, state.call.step?.name ?? "(never sent)", "->", message, cause?.code ?? "");
    throw error;
  } finally {
    state.call.endedAt = now;
    state.call.release?.();
    state.call = null;
  }
};
syncBuiltinESMExports();

// ---- The real OpenClaw ----

/**
 * @param {string} name
 * @param {RegExp} pattern
 * @returns {Promise<unknown>}
 */
const load = (name, pattern) => requireExport(declaring(readBundles(dist, pattern), name), name);

const validate = /** @type {(config: Config) => { ok: boolean }} */ (await load("validateConfigObjectWithPlugins", /^io/));
const sendMessage = /** @type {Send} */ (await load("sendMessageTelegram", /^send-/));
const react = /** @type {Send} */ (await load("reactMessageTelegram", /^send-/));
const sendPoll = /** @type {Send} */ (await load("sendPollTelegram", /^send-/));
const sendSticker = /** @type {Send} */ (await load("sendStickerTelegram", /^send-/));

/** @type {Map<string, boolean>} */
const verdicts = new Map();

/**
 * @param {Config} config
 * @returns {boolean}
 */
function accepts(config) {
  const key = JSON.stringify(config);
  if (!verdicts.has(key)) verdicts.set(key, validate(structuredClone(config)).ok);
  return verdicts.get(key) === true;
}
const hasRetryBlock = accepts({ channels: { telegram: { retry: { attempts: 3 } } } });

/**
 * Text that splits into exactly n chunks of at most 4000 characters, each labelled with its number.
 * @param {number} n
 * @returns {string}
 */
const chunks = (n) => Array.from({ length: n }, (_, i) => `part${i + 1} `.repeat(665).padEnd(3999, "z")).join("\n");

/**
 * @param {string} operation
 * @param {string} to
 * @param {{ cfg: Config, accountId?: string }} opts
 * @returns {ReturnType<Send>}
 */
function perform(operation, to, opts) {
  const media = { ...opts, mediaUrl: mediaFile, mediaLocalRoots: [home] };
  const flow = /^flow:(media,)?(message(?:,message)*)$/.exec(operation);
  if (flow) return sendMessage(to, chunks(flow[2].split(",").length), flow[1] ? media : opts);
  if (operation === "message") return sendMessage(to, "hello **there**", opts);
  if (operation === "media") return sendMessage(to, "a **caption**", media);
  if (operation === "reaction") return react(to, 7, "\u{1F44D}", opts);
  if (operation === "poll") return sendPoll(to, { question: "Which?", options: ["a", "b"] }, opts);
  if (operation === "sticker") return sendSticker(to, "sticker-file-id", opts);
  throw new Error(`unknown operation: ${operation}`);
}

let serial = 0;

/**
 * @param {Case} c
 * @returns {Promise<{ want: Want, how: "stub" | "wire" }>}
 */
async function record(c) {
  // A new token and API root per case give it its own throttler and its own connection state.
  serial += 1;
  const cfg = structuredClone(c.config);
  const telegram = ((cfg.channels ??= {}).telegram ??= {});
  const botToken = `${100000 + serial}:FAKE-TOKEN`;
  telegram.apiRoot = `http://127.0.0.1:${mockPort}/case${serial}`;
  for (const holder of [telegram, ...Object.values(telegram.accounts ?? {})]) holder.botToken = botToken;
  for (const t of timers) if (t.kind !== "http-tick") timers.delete(t);
  Object.assign(process.env, c.env);
  run = { steps: parseScript(c.script, canServe), draw: c.draw, chat: 5000 + serial, requests: [], backoff: 0, call: null };

  /** @type {Outcome | undefined} */
  let outcome;
  perform(c.operation, String(run.chat), { cfg, accountId: c.account ?? undefined }).then(
    (result) => (outcome = result?.ok === false ? "failed" : "delivered"),
    (error) => ((outcome = "failed"), debug("error:", error?.message)),
  );
  for (let lastProgress = performance.now(); !outcome; ) {
    for (let i = 0; i < 3; i++) await nextTurn();
    if (outcome || advance()) lastProgress = performance.now();
    else await new Promise((done) => real.setTimeout(done, 1));
    if (performance.now() - lastProgress > 120_000) throw new Error(`${c.id}: no progress`);
  }
  for (let i = 0; i < 10; i++) await nextTurn();
  mock.closeAllConnections();
  for (const k of Object.keys(c.env ?? {})) delete process.env[k];

  const { requests } = run;
  if (run.problem || !requests.length) throw new Error(`${c.id}: ${run.problem ?? "no request was made"}`);
  const later = requests.slice(1);
  /** @type {Want} */
  const want = {
    requests: requests.length,
    waits_ms: later.map((r, i) => r.startedAt - requests[i].endedAt),
    outcome,
    backoff_ms: later.map((r) => r.backoff),
  };
  const stalls = requests.filter((r) => r.stalled).map((r) => Math.round((r.endedAt - r.startedAt) / 1000));
  if (stalls.length) want.stalls_s = stalls;
  const parseError = requests.findIndex((r) => r.step.name === "parse-error" && r.html);
  if (parseError >= 0 && parseError < requests.length - 1) want.plain_text_fallback = true;
  if (c.operation.startsWith("flow:")) {
    const offset = c.operation.startsWith("flow:media") ? 1 : 0;
    want.steps_delivered = requests.filter((r) => r.step.name === "ok").map((r) => Number(r.part) + offset);
  }
  debug(requests.map((r) => `${r.method}[${r.step.name}${r.html === false ? ",plain" : ""}]`).join(" "));
  return { want, how: requests.some((r) => STUBBED.includes(r.step.name)) ? "stub" : "wire" };
}

/** @type {Map<string, Case>} */
const distinct = new Map();
for (const c of /** @type {Case[]} */ (cases)) if (!distinct.has(c.id)) distinct.set(c.id, c);

const records = [];
for (const c of distinct.values()) {
  const valid = accepts(c.config);
  if (!valid && !(c.config_valid === false && hasRetryBlock)) continue;
  debug("==", c.id);
  const { id, operation, config, account = null, env = {}, script, draw } = c;
  const head = { id, openclaw: release, channel: "telegram", operation, config, account, env, script, draw };
  records.push({ ...head, ...(await record(c)), ...(valid ? {} : { config_valid: false }) });
}
await writeJsonl(records);
finish(release, records.length, distinct.size);
