// Records what OpenClaw does in a whole model turn when requests fail: retries on the same model,
// other auth profiles and fallback models.
//
// A case is one call of agentCommand, which `openclaw agent --local` runs, or with "entry":"chat" of
// getReplyFromConfig, which answers a chat message. Each has a new session, and a rewritten config
// and auth store; with "turns_at_ms" it is several such calls, which share the session, the store,
// the script and the clock. The home is shared, because opening a new one takes OpenClaw many seconds.
// A case such as {"id":"google","survey":true} asks what the release makes of every answer of a provider: see recovery-survey.mjs.
// RECORD_TRACE=1 prints OpenClaw's log, the requests, and the timers that ran in real time.
import diagnostics from "node:diagnostics_channel";
import dns from "node:dns";
import fs from "node:fs";
import http from "node:http";
import { registerHooks, syncBuiltinESMExports } from "node:module";
import net from "node:net";
import path from "node:path";
import { text as readText } from "node:stream/consumers";
import threads from "node:worker_threads";
import { OK, casesFor, enterHome, finish, readBundles, requireExport, start, writeJsonl } from "./common.mjs";
import { FAULTS, faultError } from "./faults.mjs";
import { errorPage } from "./recovery-bodies.mjs";
import { STREAMS } from "./recovery-streams.mjs";
import { CLASSIFIERS, survey } from "./recovery-survey.mjs";
import { expose } from "./symbols.mjs";

/** @import { Case, Step, Want } from "./common.mjs" */
/** @import { Api } from "./recovery-bodies.mjs" */

/**
 * @typedef {object} TurnInputs
 * @property {{ models?: { providers?: Record<string, { timeoutSeconds?: number }> }, auth?: { profiles?: Record<string, { mode: string }> } }} config
 * @property {string[]} [stored_profiles] The auth profiles that have a stored key.
 * @property {object} [settings] The agent's settings.json.
 * @property {object} [workspace_settings] The workspace's.
 * @property {"chat"} [entry]
 * @property {number[]} [turns_at_ms] When each of several turns is asked for. One that is still running holds up the next.
 * @property {boolean} [survey]
 * @typedef {Case & TurnInputs} TurnCase
 */

/**
 * @typedef {{ provider: string, model: string, api: Api, profile: string | null }} Target
 * @typedef {Step & { on?: string, profile?: string, after?: string, lastsMs?: number, endsAt?: number }} TurnStep
 * @typedef {NodeJS.Timeout | string | number | undefined} Timer
 */

/**
 * The state of the case being played.
 * @typedef {object} Run
 * @property {TurnCase} played
 * @property {TurnStep[]} steps
 * @property {{ at: number, endedAt: number, target: Target, isToolCall: boolean, stalled?: boolean }[]} requests Of the present turn.
 * @property {boolean} [calledTool] Whether the present turn has been given its tool call.
 * @property {Map<Timer, { ms: number, isWatchdog: boolean, due: number, fire: () => void }>} deadlines In the order that they were set.
 * @property {Target} [unsent] Where the request that is about to connect goes.
 * @property {Record<string, object>} [surveyed] By provider, in a survey.
 * @property {string} [spoilt] Why the recording cannot be trusted.
 */

const WATCHDOG_SECONDS = 120; // how long OpenClaw lets a hosted model stay silent
const ANSWER = "pong";
const PARTIAL = "half an ans"; // what a stream says before it fails

const tracing = Boolean(process.env.RECORD_TRACE);
const { modules, dist, release, cases } = start();
const home = enterHome("home", { TZ: "UTC", OPENCLAW_TRAJECTORY: "0", OPENCLAW_LOG_LEVEL: tracing ? "info" : "silent" });
process.env.PATH = home; // or OpenClaw would ask an installed `claude` for its login

/**
 * @param {string} text
 * @returns {void}
 */
function trace(text) {
  if (tracing) console.error(`# ${text}`);
}

// ---- clock, timers and jitter ----------------------------------------------

// The clock stands still except in a skipped wait, at an expired deadline and between turns. It never
// goes back. OpenClaw stamps some cooldowns in worker threads, so they share it.
let now = Date.now();
const sharedNow = new Float64Array(new SharedArrayBuffer(8)).fill(now);
threads.setEnvironmentData("retrylint-clock", sharedNow);
const WORKER_CLOCK = `import t from "node:worker_threads"; const time = t.getEnvironmentData("retrylint-clock"); Date.now = () => time[0];`;
threads.Worker = class extends threads.Worker {
  /**
   * @param {string | URL} file
   * @param {threads.WorkerOptions} [options]
   */
  constructor(file, options = {}) {
    super(file, { ...options, execArgv: [...(options.execArgv ?? []), "--import", `data:text/javascript,${WORKER_CLOCK}`] });
  }
};

/**
 * @param {number} ms
 * @returns {void}
 */
function moveTo(ms) {
  now = sharedNow[0] = Math.max(now, ms);
}

/** @type {Run | null} */
let run = null;
const real = { setTimeout, clearTimeout, now: Date.now, random: Math.random };
Date.now = () => now;
Math.random = () => run?.played.draw ?? real.random();

/**
 * @param {number} ms In real time.
 * @returns {Promise<void>}
 */
const pause = (ms) => new Promise((resolve) => real.setTimeout(resolve, ms));

/**
 * Node drops a delay's fraction, and fires at once if it is NaN or out of range.
 * @param {number} ms
 * @returns {number}
 */
const timerMs = (ms) => (ms >= 1 && ms <= 2 ** 31 - 1 ? Math.trunc(ms) : 0);

// The deliberate pauses. OpenClaw's own include the one before a chat runs a turn again.
const OWN_WAIT = /sleepWithAbort|new Promise.*\n.*runAgentTurnWithFallback/;
const SDK_WAIT = /internal\/utils\/sleep\./;
// The limits on a silent provider: the idle watchdog, and those of OpenClaw's fetch wrapper and the SDK.
const WATCHDOG = /builtin-openclaw-|selection-/;
const REQUEST_LIMIT = /fetch-timeout|fetchWithTimeout|first-event-timeout/;

/**
 * @param {Run} run
 * @param {string} provider
 * @returns {number}
 */
const stallMs = (run, provider) => 1000 * (run.played.config.models?.providers?.[provider]?.timeoutSeconds ?? WATCHDOG_SECONDS);

/**
 * OpenClaw sets its watchdog a moment after the request has left, so the clock must not move before that.
 * @param {Run} run
 * @returns {Promise<void>}
 */
async function untilWatched(run) {
  if (run.surveyed) return;
  const giveUpAt = real.now() + 5000;
  while (real.now() < giveUpAt && ![...run.deadlines.values()].some(({ isWatchdog }) => isWatchdog)) await pause(10);
}

/**
 * The SDK waits within a call, so a deadline can fall inside the wait and end the call there.
 * @param {Run} run
 * @param {number} ms
 * @returns {Promise<void>}
 */
async function skipSdkWait(run, ms) {
  await untilWatched(run);
  const [timer, deadline] = [...run.deadlines].find(([, { due }]) => due <= now + ms) ?? [];
  moveTo(deadline?.due ?? now + ms);
  clearTimeout(timer);
  deadline?.fire();
}

/**
 * Skips waits and notes deadlines; the callers' frames tell which is which.
 * @param {(...args: unknown[]) => void} fn
 * @param {number} ms
 * @param {...unknown} args
 * @returns {NodeJS.Timeout}
 */
function watchedTimeout(fn, ms, ...args) {
  if (!run || !(ms >= 1)) return real.setTimeout(fn, ms, ...args);
  const callers = String(new Error().stack).split("\n").slice(2, 6).join("\n");
  if (SDK_WAIT.test(callers)) return real.setTimeout((played) => skipSdkWait(played, timerMs(ms)).then(() => fn(...args)), 0, run);
  if (OWN_WAIT.test(callers)) {
    moveTo(now + timerMs(ms));
    return real.setTimeout(fn, 0, ...args);
  }
  const fire = () => {
    trace(`real timer of ${ms} ms: ${callers.replace(/\s+/g, " ").replaceAll(dist, "")}`);
    fn(...args);
  };
  const timer = real.setTimeout(tracing ? fire : fn, ms, ...args);
  const isStall = Object.keys(PROVIDERS).some((provider) => run && stallMs(run, provider) === ms);
  const isWatchdog = WATCHDOG.test(callers.split("\n")[0]);
  if (isStall && (isWatchdog || REQUEST_LIMIT.test(callers))) run.deadlines.set(timer, { ms, isWatchdog, due: now + ms, fire: () => fn(...args) });
  return timer;
}
Object.assign(globalThis, { setTimeout: Object.assign(watchedTimeout, real.setTimeout) });

/**
 * @param {Timer} timer
 * @returns {void}
 */
globalThis.clearTimeout = (timer) => {
  run?.deadlines.delete(timer);
  real.clearTimeout(timer);
};

/**
 * Several timers can have the same length. In real time the one that was set first ends the request.
 * @param {Run} run
 * @param {Target} target
 * @returns {Promise<void>}
 */
async function expireDeadline(run, { provider }) {
  await untilWatched(run);
  const first = [...run.deadlines].find(([, { ms }]) => ms === stallMs(run, provider));
  if (!first) throw new Error(`timeout step, but the client set no deadline of ${stallMs(run, provider)} ms`);
  const [timer, { due, fire }] = first;
  clearTimeout(timer);
  moveTo(due);
  Object.assign(run.requests[run.requests.length - 1], { endedAt: due, stalled: true });
  fire();
}

/**
 * The client runs in this process, and has read what was sent once the event loop has gone round enough.
 * @returns {Promise<void>}
 */
async function untilRead() {
  for (let round = 0; round < 30; round++) await pause(5);
}

// ---- the script ------------------------------------------------------------

/**
 * Unlike a send's script, a turn's has outages ("503@20s") and faults of one provider, model or profile (":on=", ":profile="),
 * and faults that strike late (":after=").
 * @param {string} script
 * @returns {TurnStep[]}
 */
function parseTurnScript(script) {
  return script.split(/\s+/).filter(Boolean).flatMap((token) => {
    const [, text = token, times = 1, length, unit] = /^(.+?)(?:x(\d+)|@([\d.]+)([smh]))$/.exec(token) ?? [];
    const [name, ...pairs] = text.split(":");
    if (!canServe(name)) throw new Error(`unknown script step: ${token}`);
    const { on, profile, after, ...options } = Object.fromEntries(pairs.map((pair) => pair.split("=")));
    const possible = after === "start" || after === "text" ? !isRaised(name) && name !== "ok" : (!after || after in TOOL_CALLS) && name !== "eof";
    if (!possible) throw new Error(`impossible script step: ${token}`);
    const lastsMs = length ? Number(length) * 1000 * 60 ** "smh".indexOf(unit) : undefined;
    return Array.from({ length: Number(times) }, () => ({ name, options, on, profile, after, lastsMs }));
  });
}

/**
 * @param {Run} run
 * @param {Target} target
 * @returns {TurnStep} The step that a request to `target` would meet now.
 */
function nextStep(run, { provider, model, profile: used }) {
  while ((run.steps[0]?.endsAt ?? Infinity) <= now) run.steps.shift();
  const [step = OK] = run.steps;
  const { on = provider, profile, after = "" } = /** @type {TurnStep} */ (step);
  if ((on !== provider && on !== `${provider}/${model}`) || (profile && used !== `${provider}:${profile}`)) return OK;
  return after in TOOL_CALLS && !run.calledTool ? { name: "tool", options: {}, after } : step;
}

/**
 * @param {Run} run
 * @param {Target} target
 * @returns {TurnStep}
 */
function takeStep(run, target) {
  const step = nextStep(run, target);
  run.unsent = undefined; // or the client's reconnection after an abort would count as a request
  run.requests.push({ at: now, endedAt: now, target, isToolCall: step.name === "tool" });
  trace(`request ${run.requests.length} to ${nameOf(target)}: ${step.name}`);
  run.calledTool ||= step.name === "tool";
  if (!step.lastsMs) {
    if (step === run.steps[0]) run.steps.shift();
    return step;
  }
  step.endsAt ??= now + step.lastsMs;
  if (step.name !== "429" || "retry-after" in step.options || "retry-after-ms" in step.options) return step;
  return { ...step, options: { ...step.options, "retry-after": String(secondsLeft(step)) } };
}

/**
 * @param {TurnStep} step
 * @returns {number | undefined} Of an outage that has begun.
 */
const secondsLeft = ({ endsAt }) => endsAt && Math.ceil((endsAt - now) / 1000);

// ---- the mock providers ----------------------------------------------------

/** @type {Record<string, { api: Api, models: string[], noPlugin?: boolean }>} */
const PROVIDERS = {
  anthropic: { api: "anthropic-messages", models: ["claude-sonnet-4-5", "claude-haiku-4-5", "claude-opus-4-5"] },
  openai: { api: "openai-responses", models: ["gpt-4.1", "gpt-4.1-mini", "gpt-4o", "gpt-5.5"] },
  openrouter: { api: "openai-completions", models: ["qwen/qwen3-coder", "deepseek/deepseek-chat"] },
  minimax: { api: "anthropic-messages", models: ["MiniMax-M2.7", "MiniMax-M2.7-highspeed"] },
  google: { api: "google-generative-ai", models: ["gemini-2.5-flash", "gemini-2.5-pro"] },
  ollama: { api: "ollama", models: ["llama3.3", "kimi-k2.5:cloud"] },
  deepseek: { api: "openai-completions", models: ["deepseek-chat"], noPlugin: true },
  zai: { api: "openai-completions", models: ["glm-4.7"], noPlugin: true },
  moonshot: { api: "openai-completions", models: ["kimi-k2.5"], noPlugin: true },
  custom: { api: "openai-completions", models: ["large", "small"], noPlugin: true },
  proxy: { api: "anthropic-messages", models: ["large", "small"], noPlugin: true },
};

/** @type {Record<Api, string>} */
const BASE_PATHS = {
  "anthropic-messages": "",
  "openai-responses": "/v1",
  "openai-chatgpt-responses": "/backend-api/codex",
  "openai-completions": "/v1",
  "google-generative-ai": "/v1beta",
  ollama: "",
};

// By a step's `after` option. The first changes something, and the second does not.
/** @type {Record<string, [name: string, input: object]>} */
const TOOL_CALLS = { tool: ["write", { path: "out.txt", content: "x" }], read: ["read", { path: "in.txt" }] };
const FILE_TEXT = "text of in.txt";
const TOOL_RESULT = new RegExp(`wrote 1 bytes?|${FILE_TEXT}`);

/**
 * @param {TurnCase} c
 * @param {string} provider
 * @returns {Api} A ChatGPT login has an API of its own.
 */
function apiOf(c, provider) {
  const hasLogin = Object.entries(c.config.auth?.profiles ?? {}).some(([id, { mode }]) => id.startsWith("openai:") && mode === "oauth");
  return provider === "openai" && hasLogin ? "openai-chatgpt-responses" : PROVIDERS[provider].api;
}

// The mock causes these faults itself.
/** @type {Record<string, (socket: net.Socket) => unknown>} */
const HANG_UPS = { ECONNRESET: (socket) => socket.resetAndDestroy(), UND_ERR_SOCKET: (socket) => socket.end() };

/**
 * The other transport faults are raised on the client's socket; no name is looked up.
 * @param {string} name
 * @returns {boolean}
 */
const isRaised = (name) => name === "fetch-failed" || (Object.hasOwn(FAULTS, name) && !HANG_UPS[FAULTS[name].code]);

/**
 * @param {string} name
 * @returns {boolean}
 */
const canServe = (name) => /^(ok|timeout|eof|fetch-failed|\d{3})$/.test(name) || Object.hasOwn(FAULTS, name);

/**
 * Each model is configured with a header that names it, and each key names its profile.
 * @param {Run} run
 * @param {http.IncomingHttpHeaders} headers
 * @returns {Target}
 */
function targetOf(run, headers) {
  const [, provider, model] = /^(.*?)\/(.*)$/.exec(String(headers["x-mock-model"])) ?? [];
  const [, profile] = /fake-key-(.*)/.exec(String(headers["x-api-key"] ?? headers["x-goog-api-key"] ?? headers.authorization)) ?? [];
  return { provider, model, api: apiOf(run.played, provider), profile: profile === "env" ? null : profile };
}

/**
 * @param {Target} target
 * @returns {string}
 */
const nameOf = ({ provider, model, profile }) => (profile ? `${provider}/${model}@${profile}` : `${provider}/${model}`);

/**
 * @param {http.IncomingMessage} req
 * @param {http.ServerResponse} res
 * @returns {Promise<unknown>}
 */
async function answer(req, res) {
  const sent = await readText(req);
  if (!run) throw new Error("a request arrived outside a case");
  // One connection per request, so that the next step can be a socket fault.
  res.setHeader("connection", "close");
  if (!req.headers["x-mock-model"] || req.method !== "POST" || req.url === "/api/show") return res.writeHead(404).end(); // a look at a catalog
  const target = targetOf(run, req.headers);
  const step = takeStep(run, target);
  const { name, options, after = "" } = step;
  const hasResult = TOOL_RESULT.test(sent);
  if (hasResult) trace("it carries the tool's result");
  if (after in TOOL_CALLS && name !== "tool" && run.requests.at(-2)?.isToolCall && !hasResult) throw new Error("the tool did not run");
  const stream = STREAMS[target.api];
  const begin = () => res.writeHead(200, { "content-type": stream.type });
  if (name === "ok") return begin().end(stream.start + stream.text(ANSWER) + stream.end(ANSWER));
  if (name === "tool") return begin().end(stream.start + stream.tool(`call_${++toolCalls}`, ...TOOL_CALLS[after]));
  if (after === "start" || after === "text") {
    begin().flushHeaders();
    res.write(stream.start + (after === "text" ? stream.text(PARTIAL) : ""));
    if (!/^\d|^eof$/.test(name)) await untilRead();
  }
  const hangUp = HANG_UPS[FAULTS[name]?.code];
  if (hangUp) return hangUp(req.socket);
  if (name === "timeout") return expireDeadline(run, target);
  if (name === "eof") return res.end();
  if (isRaised(name)) throw new Error(`${name} met a connection that was already open`);
  const { body: kind, retry_after: hint, ...headers } = options;
  const { type, text } = errorPage(target, Number(name), kind, hint, secondsLeft(step));
  if (res.headersSent) return res.end(stream.error(JSON.parse(text)));
  for (const [header, value] of Object.entries(headers)) {
    const offset = /^date([+-]\d+)$/.exec(value);
    if (value !== "none") res.setHeader(header, offset ? new Date(now + Number(offset[1]) * 1000).toUTCString() : value);
  }
  return res.writeHead(Number(name), { "content-type": type }).end(text);
}

let toolCalls = 0;
const server = http.createServer((req, res) => answer(req, res).catch((error) => {
  if (run) run.spoilt = error.message;
  req.socket.end();
}));
await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
const { port } = /** @type {net.AddressInfo} */ (server.address());

// OpenClaw is more patient with a model on a local address, so the mock goes by a name.
const ORIGIN = `http://provider.test:${port}`;
const LOOPBACK = { address: "127.0.0.1", family: 4 };
Object.assign(dns.promises, {
  lookup: async (/** @type {string} */ _name, /** @type {dns.LookupOptions} */ options) => (options?.all ? [LOOPBACK] : LOOPBACK),
});
Object.assign(dns, {
  lookup: (/** @type {string} */ _name, /** @type {dns.LookupOptions} */ options, /** @type {(...args: unknown[]) => void} */ done) =>
    setImmediate(() => (options.all ? done(null, [LOOPBACK]) : done(null, LOOPBACK.address, LOOPBACK.family))),
});
syncBuiltinESMExports();

// A request that never connects still has a target, which only its headers tell.
diagnostics.subscribe("undici:request:create", (message) => {
  const flat = /** @type {{ request: { headers: string[] } }} */ (message).request.headers;
  const headers = Object.fromEntries(flat.flatMap((name, i) => (i % 2 ? [] : [[name.toLowerCase(), flat[i + 1]]])));
  if (run && headers["x-mock-model"]) run.unsent = targetOf(run, headers);
});

const realConnect = net.Socket.prototype.connect;
/**
 * @this {net.Socket}
 * @param {...unknown} args
 * @returns {net.Socket}
 */
net.Socket.prototype.connect = function (...args) {
  const to = /** @type {{ port?: number | string } | undefined} */ (args.flat()[0]);
  const target = run?.unsent;
  const isForMock = Number(to?.port) === port;
  if (isForMock && !(run && target && isRaised(nextStep(run, target).name))) return Reflect.apply(realConnect, this, args);
  // Nothing but the mock is ever dialled.
  const { name } = isForMock && run && target ? takeStep(run, target) : { name: "ENETUNREACH" };
  Object.assign(this, { connecting: true });
  setImmediate(() => this.destroy(name === "fetch-failed" ? new Error("fetch failed") : faultError(name)));
  return this;
};

// After a rate limit, OpenClaw asks ChatGPT how much of a login's allowance is used. That address is not
// configurable, so the question is answered here: all of it, while the script's step says "usage".
const realFetch = fetch;
/** @type {typeof fetch} */
globalThis.fetch = async (url, init) => {
  if (!run || !String(url).endsWith("/wham/usage")) return realFetch(url, init);
  const headers = { ...Object.fromEntries(new Headers(init?.headers)), "x-mock-model": "openai/gpt-5.5" };
  const step = nextStep(run, targetOf(run, headers));
  const isSpent = step.options.body === "usage";
  trace(`usage check: ${isSpent ? "spent" : "free"}`);
  const primary_window = { used_percent: isSpent ? 100 : 40, reset_after_seconds: Number(step.options.retry_after ?? secondsLeft(step) ?? 3600) };
  return Response.json({ rate_limit: { limit_reached: isSpent, primary_window } });
};

// ---- the code under test ---------------------------------------------------

// OpenClaw remembers, for the life of the process, when it last tried a cooling provider. Each case
// must start without that, so the private map is exported as its module loads.
const fallbackBundles = readBundles(dist, /^model-fallback-/)
  .filter(({ source }) => source.includes("const lastProbeAttempt ="))
  .map(({ file, source }) => ({ file, source: `${source}\nexport { lastProbeAttempt };` }));
registerHooks({
  load(url, context, next) {
    const bundle = fallbackBundles.find(({ file }) => url.endsWith(file));
    return bundle ? { format: "module", source: bundle.source, shortCircuit: true } : next(url, context);
  },
});

// OpenClaw does not wait for all of its bookkeeping, but the clock must, before it moves on to the next turn.
/** @type {Set<Promise<unknown>>} */
const chores = new Set();
/** @type {{ wrap: (chore: (...args: unknown[]) => Promise<unknown>) => unknown }} */
const CHORE = {
  wrap: (chore) => (/** @type {unknown[]} */ ...args) => {
    const done = chore(...args);
    chores.add(done);
    return done;
  },
};

/** @typedef {(model: { provider: string, api: Api }, ...rest: unknown[]) => unknown} StreamFunction */

/**
 * In a survey, each model's stream function first meets every answer, and then goes on with the turn.
 * @type {{ wrap: (watch: (call: StreamFunction, ...rest: unknown[]) => StreamFunction) => unknown }}
 */
const SURVEYED = {
  wrap: (watch) => (/** @type {StreamFunction} */ call, /** @type {unknown[]} */ ...rest) => {
    const playing = run;
    const surveyed = playing?.surveyed;
    if (!playing || !surveyed) return watch(call, ...rest);
    return /** @type {StreamFunction} */ (async (model, ...request) => {
      const { steps } = playing;
      surveyed[model.provider] ??= await survey(symbols, model, (step) => {
        playing.steps = parseTurnScript(`${step}x4`);
        return call(model, ...request);
      });
      playing.steps = steps;
      return watch(call, ...rest)(model, ...request);
    });
  },
};

const symbols = expose(modules, {
  ...CLASSIFIERS,
  streamWithIdleTimeout: SURVEYED,
  markAuthProfileFailure: CHORE,
  markAuthProfileSuccess: CHORE,
  markInlineProviderApiKeyFailure: CHORE,
  suspendSession: CHORE,
});

/** @typedef {{ text?: string }} Payload */
const agentCommand = /** @type {(options: object, runtime: object) => Promise<{ payloads: Payload[] }>} */ (
  await requireExport(readBundles(dist, /^agent-command-/), "agentCommand")
);
const updateAuthStore = /** @type {(update: { agentDir: string, updater: (store: object) => unknown }) => Promise<unknown>} */ (
  await requireExport(readBundles(dist, /^store-/), "updateAuthProfileStoreWithLock")
);
const resetConfig = /** @type {() => void} */ (await requireExport(readBundles(dist, /^runtime-snapshot-/), "resetConfigRuntimeState"));
const lastProbes = /** @type {Map<string, number>} */ (await requireExport(fallbackBundles, "lastProbeAttempt"));
const getReplyBundles = readBundles(dist, /^get-reply-/);

/**
 * Each way of starting a turn resolves to what the user is shown.
 * @type {Record<string, (sessionKey: string) => Promise<Payload[]>>}
 */
const ENTRIES = {
  async cli(sessionKey) {
    const silent = { log() {}, error() {}, exit() {} };
    return (await agentCommand({ message: "ping", agentId: "main", sessionKey }, silent)).payloads;
  },
  async chat(SessionKey) {
    const getReply = /** @type {(message: object) => Promise<Payload | Payload[] | undefined>} */ (
      await requireExport(getReplyBundles, "getReplyFromConfig")
    );
    const message = { Body: "ping", From: "1", To: "2", Provider: "telegram", Surface: "telegram", ChatType: "direct", SessionKey };
    return [(await getReply(message)) ?? []].flat();
  },
};

// ---- recording -------------------------------------------------------------

const DAY_MS = 86_400_000;
const agentDir = path.join(home, ".openclaw/agents/main/agent");

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
const isObject = (value) => value?.constructor === Object;

/**
 * @param {unknown} base
 * @param {unknown} extra
 * @returns {unknown}
 */
function merge(base, extra) {
  if (!isObject(base) || !isObject(extra)) return extra;
  return { ...base, ...Object.fromEntries(Object.entries(extra).map(([key, value]) => [key, merge(base[key], value)])) };
}

/**
 * Points the providers that the case names, and always Anthropic and OpenAI, at the mock.
 * @param {TurnCase} c
 * @returns {unknown}
 */
function configFor(c) {
  const written = JSON.stringify(c.config);
  const names = Object.keys(PROVIDERS).filter((name) => name === "anthropic" || name === "openai" || written.includes(`"${name}/`));
  const providers = names.map((name) => {
    const api = apiOf(c, name);
    const entries = PROVIDERS[name].models.map((id) => ({ id, name: id, contextWindow: 200_000, maxTokens: 1024, headers: { "x-mock-model": `${name}/${id}` } }));
    const origin = name === "ollama" ? `http://${LOOPBACK.address}:${port}` : ORIGIN;
    return [name, { api, baseUrl: origin + BASE_PATHS[api], request: { allowPrivateNetwork: true }, models: entries }];
  });
  // Tools, skills and other plugins are left out only because they make each request slow.
  const plugins = { allow: names.filter((name) => !PROVIDERS[name].noPlugin) };
  // In code mode, which some models get by default, the mock could not call a tool by its name.
  const tools = /:after=(tool|read)/.test(c.script) ? { allow: ["read", "write"], codeMode: false } : { deny: ["*"] };
  const lean = { plugins, tools, agents: { defaults: { skipBootstrap: true, skills: [] } } };
  const logging = { file: path.join(home, "openclaw.log") }; // the default is in /tmp, whatever TMPDIR says
  return merge(merge({ ...lean, logging }, c.config), { models: { providers: Object.fromEntries(providers) } });
}

/**
 * @param {TurnCase} c
 * @param {string} id
 * @returns {object} The profile's secret, of the kind that its mode in the config names. A login never runs out.
 */
function credentialFor(c, id) {
  const [provider] = id.split(":");
  const type = c.config.auth?.profiles?.[id]?.mode ?? "api_key";
  const key = `fake-key-${id}`;
  if (type === "api_key") return { type, provider, key };
  const claims = Buffer.from(JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: id } })).toString("base64url");
  const token = provider === "openai" ? `e30.${claims}.${key}` : `sk-ant-oat01-${key}`;
  return type === "token" ? { type, provider, token } : { type, provider, access: token, refresh: `fake-refresh-${id}`, expires: now + 365 * DAY_MS };
}

/**
 * @param {string} file
 * @param {unknown} value
 * @returns {void}
 */
function writeJson(file, value) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify(value));
}

/**
 * @param {TurnCase} c
 * @returns {Promise<void>}
 */
async function writeState(c) {
  writeJson(path.join(home, ".openclaw/workspace/in.txt"), FILE_TEXT);
  writeJson(path.join(home, ".openclaw/openclaw.json"), configFor(c));
  writeJson(path.join(agentDir, "settings.json"), c.settings ?? {});
  writeJson(path.join(home, ".openclaw/workspace/.openclaw/settings.json"), c.workspace_settings ?? {});
  resetConfig();
  lastProbes.clear();
  const stored = (c.stored_profiles ?? []).map((id) => [id, credentialFor(c, id)]);
  const fresh = { profiles: Object.fromEntries(stored), usageStats: {}, lastGood: undefined, order: undefined };
  const written = await updateAuthStore({ agentDir, updater: (store) => Object.assign(store, fresh) });
  if (!written) throw new Error("cannot write the auth store");
}

for (const provider of ["ANTHROPIC", "OPENAI", "OPENROUTER", "MINIMAX", "GEMINI", "DEEPSEEK", "ZAI", "MOONSHOT"]) process.env[`${provider}_API_KEY`] = "fake-key-env";
let sessions = 0;

/**
 * @param {number} zero When the case began.
 * @returns {Promise<Record<string, number>>} By profile, when its cooldown ends, if one is running.
 */
async function cooldownsSince(zero) {
  /** @type {[string, number][]} */
  let ends = [];
  const read = (/** @type {{ usageStats?: Record<string, Record<string, number>> }} */ { usageStats = {} }) => {
    trace(`usage ${JSON.stringify(usageStats)}`);
    ends = Object.entries(usageStats).map(([id, stats]) => [id, Math.max(stats.cooldownUntil ?? 0, stats.disabledUntil ?? 0, stats.blockedUntil ?? 0)]);
    return false;
  };
  await updateAuthStore({ agentDir, updater: read });
  return Object.fromEntries(ends.filter(([, end]) => end > now).map(([id, end]) => [id, end - zero]).sort());
}

/**
 * @param {Run} run
 * @param {string} sessionKey
 * @returns {Promise<{ want: Want, texts: string[] }>}
 */
async function playTurn(run, sessionKey) {
  Object.assign(run, { requests: [], calledTool: false });
  fs.rmSync(path.join(home, ".openclaw/workspace/out.txt"), { force: true }); // or the tool would change nothing
  const shown = await ENTRIES[run.played.entry ?? "cli"](sessionKey).catch((error) => [{ text: String(error) }]);
  if (run.played.turns_at_ms) await untilRead();
  await Promise.allSettled(chores);
  chores.clear();
  const { requests } = run;
  // A client reconnects after an abort, and the next turn must not inherit that connection.
  if (requests.some(({ stalled }) => stalled)) await pause(500);
  server.closeAllConnections();

  const texts = (shown ?? []).map(({ text = "" }) => text);
  trace(`shown ${JSON.stringify(texts)}`);
  const want = {
    requests: requests.length,
    waits_ms: requests.slice(1).map((request, i) => request.at - requests[i].endedAt),
    outcome: /** @type {Want["outcome"]} */ (texts.some((text) => text.endsWith(ANSWER)) ? "delivered" : "failed"),
    targets: requests.map(({ target }) => nameOf(target)),
    ...(texts.some((text) => text.includes(PARTIAL)) && { partial_shown: true }),
  };
  return { want, texts };
}

/**
 * @param {Run} run
 * @param {string} sessionKey
 * @param {number[]} times
 * @returns {Promise<Want>} What the first turn did, and under `turns` what each did.
 */
async function playTurns(run, sessionKey, times) {
  const zero = now;
  const played = [];
  for (const at of times) {
    moveTo(zero + at);
    trace(`turn at ${now - zero}`);
    const { want, texts } = await playTurn(run, sessionKey);
    const { requests, outcome, ...rest } = want;
    const notice = texts.find((text) => text.includes("Model Fallback"));
    const cooling = await cooldownsSince(zero);
    const turn = {
      outcome,
      answered_by: outcome === "delivered" ? nameOf({ ...run.requests[requests - 1].target, profile: null }) : null,
      ...rest,
      ...(notice && { notice: notice.includes("cleared") ? "cleared" : "fallback" }),
      ...(Object.keys(cooling).length > 0 && { cooling_until_ms: cooling }),
    };
    played.push({ want, turn });
  }
  return { ...played[0].want, turns: played.map(({ turn }) => turn) };
}

/**
 * @param {TurnCase} c
 * @returns {Promise<object>}
 */
async function play(c) {
  moveTo(Math.ceil(Math.max(now, real.now()) / 1000) * 1000); // a whole second, as HTTP dates carry no fraction
  // A session can be reset daily at 04:00, which must not fall among the turns.
  const untilReset = DAY_MS - ((now - DAY_MS / 6) % DAY_MS);
  if (c.turns_at_ms && untilReset < Math.max(...c.turns_at_ms) + DAY_MS / 6) moveTo(now + untilReset + 60_000);
  const steps = parseTurnScript(c.script);
  Object.assign(process.env, c.env);
  await writeState(c);
  const sessionKey = `agent:main:case-${++sessions}`;
  const playing = (run = /** @type {Run} */ ({ played: c, steps, requests: [], deadlines: new Map(), surveyed: c.survey ? {} : undefined }));
  const want = c.turns_at_ms ? await playTurns(run, sessionKey, c.turns_at_ms) : (await playTurn(run, sessionKey)).want;
  run = null;
  for (const name of Object.keys(c.env ?? {})) delete process.env[name];
  if (playing.spoilt) throw new Error(playing.spoilt);
  if (want.requests === 0) throw new Error("no request was made");
  return playing.surveyed ?? want;
}

/** @type {Record<string, Promise<object>>} */
const surveys = {};

/**
 * One turn through all the providers answers for all but ChatGPT, which takes the place of OpenAI.
 * @param {string} id A provider, or "chatgpt".
 * @returns {Promise<object>}
 */
async function surveyOf(id) {
  const isLogin = id === "chatgpt";
  const [primary, ...fallbacks] = Object.entries(PROVIDERS).map(([name, { models }]) => `${name}/${models[name === "ollama" ? 1 : 0]}`);
  const keys = Object.fromEntries(Object.keys(PROVIDERS).map((name) => [name, { apiKey: "fake-key-env" }]));
  const config = isLogin
    ? { agents: { defaults: { model: "openai/gpt-5.5" } }, auth: { profiles: { "openai:a": { provider: "openai", mode: "oauth" } } } }
    : { agents: { defaults: { model: { primary, fallbacks } } }, models: { providers: keys } };
  const turn = { id, channel: "", operation: "run", config, stored_profiles: isLogin ? ["openai:a"] : [], script: "401@1h", draw: 0.5 };
  const rows = await (surveys[String(isLogin)] ??= play({ ...turn, survey: true }));
  return Reflect.get(rows, isLogin ? "openai" : id) ?? Promise.reject(new Error("the turn never reached this provider"));
}

let recorded = 0;
for (const c of /** @type {TurnCase[]} */ (casesFor(/** @type {Case[]} */ (cases), release))) {
  trace(`case ${c.id}`);
  try {
    await writeJsonl([{ ...c, want: await (c.survey ? surveyOf(c.id) : play(c)) }]);
    recorded++;
  } catch (error) {
    console.error(`${c.id}: ${error}`);
  }
}
finish(release, recorded, cases.length);
