// Records what OpenClaw does when a model provider fails.
//
// A case's "operation" picks the code under test:
//   turn     the stream function an agent turn calls, once, without the
//            recovery and failover that surround it
//   simple   the library's one-shot stream function
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { OK, enterHome, findExport, parseScript, readBundles, recordEach, requireExport, start } from "./common.mjs";
import { FAULTS, faultError } from "./faults.mjs";
import { STREAMS } from "./recovery-streams.mjs";

/** @import { Case, Env, Step, Want } from "./common.mjs" */

/**
 * The state of the case being played.
 * @typedef {object} Run
 * @property {string} channel
 * @property {number} port
 * @property {number} draw
 * @property {number} now
 * @property {Step[]} steps
 * @property {number} requests
 * @property {number[]} sleeps The delays as given to setTimeout.
 * @property {Map<NodeJS.Timeout | string | number | undefined, { ms: number, fire: () => void }>} deadlines By timer.
 * @property {net.Socket} [socket] The client's end of the latest connection.
 */

/**
 * @typedef {Run & { delivered: boolean }} Played
 * @typedef {{ provider: string, baseUrl: string }} Model
 * @typedef {{ result(): Promise<{ stopReason: string }> }} Stream
 * @typedef {(model: Model, context: object, options: object) => Stream | Promise<Stream>} StreamFn
 */

const CAP_VAR = "OPENCLAW_SDK_RETRY_MAX_WAIT_SECONDS";
const START = Date.UTC(2026, 0, 15, 12); // a whole second, as HTTP dates carry no fraction
const DEADLINE_MS = 30_000; // provider timeout, set only for scripts with a "timeout" step

const { modules, dist, release, cases } = start();
enterHome("home", { OPENCLAW_LOG_LEVEL: "silent" });

// ---- clock, timers and jitter ----------------------------------------------

/** @type {Run | null} */
let run = null;
const real = { setTimeout, clearTimeout, fetch, now: Date.now, random: Math.random };
Date.now = () => run?.now ?? real.now();
Math.random = () => run?.draw ?? real.random();

/**
 * Node drops a delay's fraction, and fires at once if it is NaN or out of range.
 * @param {number} ms
 * @returns {number}
 */
const timerMs = (ms) => (ms >= 1 && ms <= 2 ** 31 - 1 ? Math.trunc(ms) : 0);

/**
 * Skips the SDK's sleeps and notes its deadlines; the caller's frame tells which is which.
 * @param {(...args: unknown[]) => void} fn
 * @param {number} ms
 * @param {...unknown} args
 * @returns {NodeJS.Timeout}
 */
function watchedTimeout(fn, ms, ...args) {
  if (!run) return real.setTimeout(fn, ms, ...args);
  const caller = String(new Error().stack).split("\n")[2];
  if (/internal\/utils\/sleep\./.test(caller)) {
    run.sleeps.push(ms);
    run.now += timerMs(ms);
    return real.setTimeout(fn, 0, ...args);
  }
  const timer = real.setTimeout(fn, ms, ...args);
  if (/fetchWithTimeout|fetch-timeout/.test(caller)) run.deadlines.set(timer, { ms, fire: () => fn(...args) });
  return timer;
}
Object.assign(globalThis, { setTimeout: watchedTimeout });

/**
 * @param {NodeJS.Timeout | string | number | undefined} timer
 * @returns {void}
 */
globalThis.clearTimeout = (timer) => {
  run?.deadlines.delete(timer);
  real.clearTimeout(timer);
};

/**
 * @param {Run} run
 * @returns {void}
 */
function expireNearestDeadline(run) {
  const [nearest] = [...run.deadlines].sort((a, b) => a[1].ms - b[1].ms);
  if (!nearest) throw new Error("timeout step, but the client set no deadline");
  clearTimeout(nearest[0]);
  run.now += nearest[1].ms;
  nearest[1].fire();
}

// ---- the mock provider -----------------------------------------------------

/**
 * @param {string} name
 * @returns {boolean}
 */
function canServe(name) {
  return name in FAULTS || /^(ok|timeout|fetch-failed|\d{3})$/.test(name);
}

/**
 * @param {Run} run
 * @returns {Step}
 */
function takeStep(run) {
  run.requests++;
  return run.steps.shift() ?? OK;
}

/** @type {Record<string, keyof typeof STREAMS>} */
const APIS = { anthropic: "anthropic-messages", openai: "openai-responses" };
/** @type {Record<number, string>} */
const ERROR_TYPES = {
  401: "authentication_error",
  403: "permission_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/**
 * @param {string} channel
 * @param {number} status
 * @returns {object}
 */
function errorBody(channel, status) {
  const type = ERROR_TYPES[status] ?? (status < 500 ? "invalid_request_error" : "api_error");
  const message = http.STATUS_CODES[status] ?? "Overloaded";
  if (channel === "anthropic") return { type: "error", error: { type, message } };
  const code = status === 429 ? "rate_limit_exceeded" : null;
  return { error: { message, type: status < 500 ? type : "server_error", param: null, code } };
}

/**
 * @param {http.IncomingMessage} req
 * @param {http.ServerResponse} res
 * @returns {unknown}
 */
function answer(req, res) {
  if (!run) throw new Error("a request arrived outside a case");
  const { name: step, options } = takeStep(run);
  if (step === "ECONNRESET") return req.socket.resetAndDestroy();
  if (FAULTS[step]?.code === "UND_ERR_SOCKET") return req.socket.end();
  if (step in FAULTS) return run.socket?.destroy(faultError(step));
  if (step === "timeout") return expireNearestDeadline(run);
  // One connection per request, so that the next step can be a connect fault.
  res.setHeader("connection", "close");
  if (step === "ok") {
    const stream = STREAMS[APIS[run.channel]];
    return res.writeHead(200, { "content-type": stream.type }).end(stream.start + stream.text("pong") + stream.end("pong"));
  }
  if (!/^\d{3}$/.test(step)) throw new Error(`cannot serve step ${step}`);
  for (const [name, value] of Object.entries(options)) {
    const offset = /^date([+-]\d+)$/.exec(value);
    res.setHeader(name, offset ? new Date(run.now + Number(offset[1]) * 1000).toUTCString() : value);
  }
  const status = Number(step);
  res.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(errorBody(run.channel, status)));
}

/**
 * Every run gets its own port, so that it cannot inherit a pooled connection from the last one.
 * @returns {Promise<http.Server>}
 */
async function startServer() {
  const server = http.createServer((req, res) => req.resume().on("end", () => answer(req, res)));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
  return server;
}

// Faults that precede a connection are raised on the client's socket; no name is looked up.
const realConnect = net.Socket.prototype.connect;
/**
 * @this {net.Socket}
 * @param {...unknown} args
 * @returns {net.Socket}
 */
net.Socket.prototype.connect = function (...args) {
  const target = /** @type {{ port?: number | string } | undefined} */ (args.flat()[0]);
  if (!run || Number(target?.port) !== run.port) return Reflect.apply(realConnect, this, args);
  run.socket = this;
  if (FAULTS[run.steps[0]?.name]?.stage !== "connect") return Reflect.apply(realConnect, this, args);
  const error = faultError(takeStep(run).name);
  Object.assign(this, { connecting: true });
  setImmediate(() => this.destroy(error));
  return this;
};

/**
 * A failure with no cause needs a stub. OpenClaw calls a global fetch that has a "mock" property.
 * @param {string | URL | Request} url
 * @param {RequestInit} [init]
 * @returns {Promise<Response>}
 */
async function stubFetch(url, { dispatcher, ...init } = {}) {
  if (run?.steps[0]?.name !== "fetch-failed") return real.fetch(url, init);
  takeStep(run);
  throw new TypeError("fetch failed");
}
stubFetch.mock = {};

// ---- the code under test ---------------------------------------------------

/**
 * @param {string} file
 * @returns {string}
 */
const moduleUrl = (file) => pathToFileURL(path.join(modules, file)).href;

const withTransport = /** @type {(model: object, transport: object) => Model} */ (
  await requireExport(readBundles(dist, /^provider-request-config-/), "attachModelProviderRequestTransport")
);

/** @type {StreamFn} */
let simpleStream;
/** @type {(model: Model) => StreamFn} */
let turnStreamFor;
if (fs.existsSync(path.join(modules, "@mariozechner/pi-ai"))) {
  // Unless the provider has request.proxy or request.tls, a turn goes straight to this library.
  simpleStream = (await import(moduleUrl("@mariozechner/pi-ai/dist/index.js"))).streamSimple;
  turnStreamFor = () => simpleStream;
} else {
  const library = ["@earendil-works/pi-ai", "openclaw/node_modules/@earendil-works/pi-ai"].find((name) => fs.existsSync(path.join(modules, name)));
  simpleStream = library
    ? (await import(moduleUrl(`${library}/dist/index.js`))).streamSimple
    : /** @type {StreamFn} */ (await requireExport(readBundles(dist, /^stream-/), "streamSimple"));
  const configureHost = await findExport(readBundles(dist, /^ai-transport-runtime-host-/), "configureAiTransportRuntimeHost");
  if (typeof configureHost === "function") configureHost();
  turnStreamFor =
    (await findExport(readBundles(dist, /^provider-stream-/), "createBoundaryAwareStreamFnForModel")) ??
    (await import(moduleUrl("@openclaw/ai/dist/transports.mjs"))).createBoundaryAwareStreamFnForModel;
}

/**
 * @param {string} channel
 * @param {string} origin
 * @param {number} [timeoutMs]
 * @returns {Model}
 */
function modelFor(channel, origin, timeoutMs) {
  const specific = {
    anthropic: { id: "claude-sonnet-4-5", baseUrl: origin },
    openai: { id: "gpt-4.1", baseUrl: `${origin}/v1` },
  }[channel];
  if (!specific) throw new Error(`unknown provider: ${channel}`);
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const model = { ...specific, api: APIS[channel], name: specific.id, provider: channel, input: ["text"], reasoning: false, cost };
  Object.assign(model, { contextWindow: 200_000, maxTokens: 1024, requestTimeoutMs: timeoutMs });
  return withTransport(model, { allowPrivateNetwork: true });
}

const apiKey = "fake-key";
const messages = [{ role: "user", content: "ping" }];

/**
 * @param {StreamFn} streamFn
 * @param {Model} model
 * @returns {Promise<boolean>}
 */
async function viaStream(streamFn, model) {
  const context = { messages: messages.map((m) => ({ ...m, timestamp: START })) };
  const reply = await (await streamFn(model, context, { apiKey })).result();
  return reply.stopReason === "stop";
}

/**
 * Each operation resolves to whether the model's reply arrived.
 * @type {Record<string, (model: Model) => Promise<boolean>>}
 */
const OPERATIONS = {
  turn: (model) => viaStream(turnStreamFor(model), model),
  simple: (model) => viaStream(simpleStream, model),
};

// ---- recording -------------------------------------------------------------

/**
 * @param {Case} c
 * @param {Env} env
 * @returns {Promise<Played>}
 */
async function play(c, env) {
  const steps = parseScript(c.script, canServe);
  const stubbed = steps.some(({ name }) => name === "fetch-failed");
  const stalls = steps.some(({ name }) => name === "timeout");
  const server = await startServer();
  const { port } = /** @type {net.AddressInfo} */ (server.address());
  const model = modelFor(c.channel, `http://127.0.0.1:${port}`, stalls ? DEADLINE_MS : undefined);
  globalThis.fetch = stubbed ? stubFetch : real.fetch;
  Object.assign(process.env, env);
  run = { channel: c.channel, port, draw: c.draw, now: START, steps, requests: 0, sleeps: [], deadlines: new Map() };
  const result = { delivered: await OPERATIONS[c.operation](model), ...run };
  run = null;
  for (const name of Object.keys(env)) delete process.env[name];
  server.close().closeAllConnections();
  if (result.sleeps.length !== result.requests - 1) {
    throw new Error(`${c.id}: ${result.requests} requests but ${result.sleeps.length} sleeps`);
  }
  return result;
}

/** @type {Set<string>} */
const working = new Set();

/**
 * @param {Case} c
 * @returns {Promise<Want>}
 */
async function record(c) {
  // A plain success must work first, or "failed" would mean nothing.
  const route = `${c.operation} ${c.channel}`;
  if (!working.has(route) && !(await play({ ...c, script: "ok" }, {})).delivered) throw new Error(`${route}: a plain success was not delivered`);
  working.add(route);

  const got = await play(c, c.env ?? {});
  /** @type {Want} */
  const want = { requests: got.requests, waits_ms: got.sleeps.map(timerMs), outcome: got.delivered ? "delivered" : "failed" };
  if (got.sleeps.some((ms) => ms !== timerMs(ms))) want.timer_args = got.sleeps.map(String);
  // The injected header ended the retries if switching it off buys another request.
  if (!got.delivered && (await play(c, { ...c.env, [CAP_VAR]: "off" })).requests > got.requests) {
    want.surfaced_for_failover = true;
  }
  return want;
}

await recordEach(/** @type {Case[]} */ (cases), release, record);
