// Records what OpenClaw does when Discord requests fail.
//
// Cases for another release or channel are skipped. The real send functions run; fetch is a
// scripted stub, the clock is virtual and the jitter draw is pinned.
import crypto from "node:crypto";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import path from "node:path";
import {
  OK, casesFor, declaring, enterHome, finish, packageVersion, parseScript, readBundles, requireExport, start, writeJsonl,
} from "./common.mjs";

/** @import { Case, Config, Outcome, Step, Want } from "./common.mjs" */

/**
 * @typedef {{ sent: number, answered: number, step: Step, body: string }} Exchange
 * @typedef {{ draw: number, steps: Step[], requests: Exchange[] }} Run
 * @typedef {{ outcome: Outcome, error?: unknown }} Result
 * @typedef {{ at: number, fire(): void, ref(): Timer, unref(): Timer, hasRef(): boolean, refresh(): Timer }} Timer
 * @typedef {{ cfg: Config, accountId?: string }} Context
 * @typedef {(...args: unknown[]) => Promise<unknown>} Send
 */

const { modules, release, cases } = start();
const home = enterHome("home");
const attachment = path.join(home, "report.pdf");
fs.writeFileSync(attachment, "%PDF-1.4\n%%EOF\n");

const CHANNEL = "100000000000000001";
const MESSAGE = "100000000000000002";
const STICKER = "100000000000000003";
/** @type {Run} */
let run;

// ---- Pinned jitter. OpenClaw draws four random bytes and divides them by 2^32.

const randomBytes = crypto.randomBytes;
crypto.randomBytes = (/** @type {number} */ size, /** @type {[]} */ ...rest) => {
  const bytes = randomBytes(size, ...rest);
  if (run && size === 4 && bytes) bytes.readUInt32BE = () => run.draw * 2 ** 32;
  return bytes;
};
syncBuiltinESMExports();

// ---- Virtual clock. It stands still until the first scripted request is made.

const real = { setTimeout, clearTimeout, now: Date.now };
/** @type {Set<Timer>} */
const timers = new Set();
let now = Date.now();

/**
 * @param {(...args: unknown[]) => void} callback
 * @param {number} delay
 * @param {...unknown} args
 * @returns {Timer}
 */
function virtualTimeout(callback, delay, ...args) {
  // As in Node: whole milliseconds, and 1 ms for anything outside 1..2^31-1.
  const ms = delay >= 1 && delay < 2 ** 31 ? Math.trunc(delay) : 1;
  /** @type {Timer} */
  const timer = {
    at: now + ms,
    fire: () => callback(...args),
    ref: () => timer,
    unref: () => timer,
    hasRef: () => true,
    refresh: () => ((timer.at = now + ms), timers.add(timer), timer),
  };
  timers.add(timer);
  return timer;
}

/**
 * @param {() => Promise<unknown>} action
 * @returns {Promise<Result>}
 */
async function withVirtualClock(action) {
  Object.assign(globalThis, {
    setTimeout: virtualTimeout,
    clearTimeout: (/** @type {Timer & NodeJS.Timeout} */ timer) => timers.delete(timer) || real.clearTimeout(timer),
  });
  Date.now = () => now;
  /** @type {Result | undefined} */
  let result;
  action().then(
    () => (result = { outcome: "delivered" }),
    (error) => (result = { outcome: "failed", error }),
  );
  const giveUpAt = real.now() + 120_000;
  while (!result) {
    if (real.now() > giveUpAt) throw new Error("the send never finished");
    const seen = run.requests.length;
    for (let turn = 0; turn < 50; turn++) await new Promise(setImmediate);
    const busy = process.getActiveResourcesInfo().some((name) => /^(FSReq|CloseReq)/.test(name));
    if (result || busy || seen !== run.requests.length) continue;
    if (seen === 0 || timers.size === 0) {
      await new Promise((resolve) => real.setTimeout(resolve, 1));
      continue;
    }
    const next = [...timers].reduce((a, b) => (b.at < a.at ? b : a));
    timers.delete(next);
    now = next.at;
    next.fire();
  }
  timers.clear();
  globalThis.setTimeout = real.setTimeout;
  globalThis.clearTimeout = real.clearTimeout;
  Date.now = real.now;
  return result;
}

// ---- Scripted Discord.

/** @type {Record<number, string | Record<string, unknown>>} */
const ERROR_BODIES = {
  400: { message: "Invalid Form Body", code: 50035 },
  401: { message: "401: Unauthorized", code: 0 },
  403: { message: "Missing Permissions", code: 50013 },
  404: { message: "Unknown Channel", code: 10003 },
  408: { message: "408: Request Timeout", code: 0 },
  409: { message: "409: Conflict", code: 0 },
  413: { message: "Request entity too large", code: 40005 },
  500: { message: "500: Internal Server Error", code: 0 },
  502: "<html><body><h1>502 Bad Gateway</h1></body></html>",
  503: "upstream connect error or disconnect/reset before headers",
  504: "<html><body><h1>504 Gateway Time-out</h1></body></html>",
};

/**
 * The cause that Node's fetch attaches to each fault.
 * @type {Record<string, [code: string, message: string, syscall?: string]>}
 */
const TRANSPORT_FAULTS = {
  ECONNRESET: ["ECONNRESET", "read ECONNRESET", "read"],
  ECONNREFUSED: ["ECONNREFUSED", "connect ECONNREFUSED 127.0.0.1:443", "connect"],
  ENOTFOUND: ["ENOTFOUND", "getaddrinfo ENOTFOUND discord.invalid", "getaddrinfo"],
  EAI_AGAIN: ["EAI_AGAIN", "getaddrinfo EAI_AGAIN discord.invalid", "getaddrinfo"],
  ETIMEDOUT: ["ETIMEDOUT", "connect ETIMEDOUT 127.0.0.1:443", "connect"],
  "socket-closed": ["UND_ERR_SOCKET", "other side closed"],
  "connect-timeout": ["UND_ERR_CONNECT_TIMEOUT", "Connect Timeout Error"],
};

/**
 * @param {string} name
 * @returns {boolean}
 */
function canServe(name) {
  return ["ok", "timeout", "fetch-failed"].includes(name) || name in TRANSPORT_FAULTS || /^[45]\d\d$/.test(name);
}

/**
 * @param {string} code
 * @param {string} message
 * @param {string} [syscall]
 * @returns {TypeError}
 */
function fetchFailure(code, message, syscall) {
  return new TypeError("fetch failed", { cause: Object.assign(new Error(message), { code, syscall }) });
}

/**
 * @param {Step} step
 * @param {string} method
 * @returns {Response}
 */
function answer({ name, options }, method) {
  if (name === "fetch-failed") throw new TypeError("fetch failed");
  if (name in TRANSPORT_FAULTS) throw fetchFailure(...TRANSPORT_FAULTS[name]);
  /** @type {Record<string, string>} */
  const headers = {};
  if (options["retry-after"]) headers["Retry-After"] = options["retry-after"];
  if (name === "ok") {
    if (method === "PUT") return new Response(null, { status: 204, headers });
    return Response.json({ id: MESSAGE, channel_id: CHANNEL }, { headers });
  }
  const status = Number(name);
  let body = ERROR_BODIES[status] ?? "";
  if (status === 429) {
    body = { message: "You are being rate limited.", global: options.global === "true" };
    if (body.global) headers["X-RateLimit-Global"] = "true";
  }
  if (options.retry_after) body = { ...(typeof body === "object" && body), retry_after: Number(options.retry_after) };
  return typeof body === "string" ? new Response(body, { status, headers }) : Response.json(body, { status, headers });
}

/**
 * Never answers. Without a signal, ends as Node's fetch does, after 300 s.
 * @param {AbortSignal | null} [signal]
 * @returns {Promise<never>}
 */
function silence(signal) {
  return new Promise((_, reject) => {
    if (signal) signal.addEventListener("abort", () => reject(signal.reason));
    else setTimeout(() => reject(fetchFailure("UND_ERR_HEADERS_TIMEOUT", "Headers Timeout Error")), 300_000);
  });
}

/**
 * @param {RequestInit["body"]} body
 * @returns {string}
 */
function bodyText(body) {
  return body instanceof FormData ? String(body.get("payload_json")) : String(body ?? "");
}

/**
 * @param {string | URL | Request} url
 * @param {RequestInit} [init]
 * @returns {Promise<Response>}
 */
globalThis.fetch = async (url, { method = "GET", body, signal } = {}) => {
  // Lookups around a send (channel type, permission probe) are outside the script.
  if (method === "GET") return Response.json({ id: CHANNEL, type: 0 });
  const step = run.steps.shift() ?? OK;
  const request = { sent: now, answered: NaN, step, body: bodyText(body) };
  run.requests.push(request);
  try {
    return step.name === "timeout" ? await silence(signal) : answer(step, method);
  } finally {
    request.answered = now;
  }
};

// ---- The real send functions, from the plugin if the release has one.

const plugin = path.join(modules, "@openclaw/discord");
const root = fs.existsSync(plugin) ? plugin : path.join(modules, "openclaw");
if (packageVersion(root) !== release) throw new Error(`the Discord plugin is not version ${release}`);
const bundles = ["dist", "dist/.setup"]
  .flatMap((dir) => readBundles(path.join(root, dir)))
  .filter(({ source }) => source.includes("extensions/discord/"));

/**
 * @param {string} name
 * @returns {Promise<unknown>}
 */
const load = (name) => requireExport(declaring(bundles, name), name);

const outbound = /** @type {Record<"sendText" | "sendMedia" | "sendPoll", Send>} */ (await load("discordOutbound"));
const react = /** @type {Send} */ (await load("reactMessageDiscord"));
const sendSticker = /** @type {Send} */ (await load("sendStickerDiscord"));

/**
 * @param {string} operation
 * @param {Context} context
 * @returns {Promise<unknown>}
 */
function send(operation, context) {
  const to = `channel:${CHANNEL}`;
  const media = { mediaUrl: attachment, mediaLocalRoots: [home] };
  if (/^flow:(message|media)(,message)+$/.test(operation)) {
    // One long text that OpenClaw itself splits at 2000 characters, a chunk per step.
    const text = operation.split(",").map((_, i) => `step${i}-`.padEnd(2000, "a")).join("\n");
    return operation.startsWith("flow:media")
      ? outbound.sendMedia({ ...context, to, text, ...media })
      : outbound.sendText({ ...context, to, text });
  }
  switch (operation) {
    case "message":
      return outbound.sendText({ ...context, to, text: "hello" });
    case "media":
      return outbound.sendMedia({ ...context, to, text: "hello", ...media });
    case "poll":
      return outbound.sendPoll({ ...context, to, poll: { question: "Tea?", options: ["yes", "no"] } });
    case "sticker":
      return sendSticker(to, [STICKER], context);
    case "reaction":
      return react(CHANNEL, MESSAGE, "\u2705", context);
    default:
      throw new Error(`unknown operation: ${operation}`);
  }
}

/**
 * @param {Exchange} request
 * @returns {number | null} The flow step it carries. The text fallback's last chunk has no label.
 */
function flowStep({ body }) {
  const label = /step(\d+)-/.exec(body);
  return label ? Number(label[1]) : null;
}

/**
 * @param {Case} c
 * @returns {Promise<Want>}
 */
async function record({ operation, config = {}, account, script, draw = 0.5 }) {
  const cfg = structuredClone(config);
  const discord = ((cfg.channels ??= {}).discord ??= {});
  for (const holder of [discord, ...Object.values(discord.accounts ?? {})]) holder.token = "fake-token";

  run = { draw, steps: parseScript(script, canServe), requests: [] };
  const { outcome, error } = await withVirtualClock(async () => send(operation, { cfg, accountId: account ?? undefined }));
  const { requests } = run;
  if (requests.length === 0) throw new Error(`no request was made for ${operation}`, { cause: error });

  /** @type {Want} */
  const want = {
    requests: requests.length,
    waits_ms: requests.slice(1).map((request, i) => request.sent - requests[i].answered),
    outcome,
  };
  const unanswered = requests.find(({ step }) => step.name === "timeout");
  if (unanswered) want.deadline_ms = unanswered.answered - unanswered.sent;
  if (operation.startsWith("flow:")) want.steps = requests.map(flowStep);
  if (operation === "media" && !requests.at(-1)?.body.includes("report.pdf")) want.text_fallback = true;
  if (requests.every(({ body }) => body.includes('"enforce_nonce":true'))) {
    const nonces = requests.map(({ body }) => /"nonce":"(\w+)"/.exec(body)?.[1]);
    if (nonces.includes(undefined)) throw new Error("a request enforces a nonce but carries none");
    want.distinct_nonces = new Set(nonces).size;
  }
  return want;
}

// Trigger lazy imports first, so that none of them runs against the virtual clock.
for (const operation of ["message", "media", "poll"]) {
  run = { draw: 0.5, steps: [], requests: [] };
  await send(operation, { cfg: { channels: { discord: { token: "fake-token" } } } });
}

const records = [];
for (const c of casesFor(/** @type {Case[]} */ (cases), release)) {
  if (c.channel === "discord") records.push({ ...c, want: await record(c), how: "stub" });
}
await writeJsonl(records);
finish(release, records.length, cases.length);
