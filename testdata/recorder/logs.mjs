// Records what a real gateway logs while loopback servers fail on cue.
//
//   record logs RELEASE OUT_DIR SETUP SCENARIO...
//
// OUT_DIR gets the log in each form, the gateway's home, and truth.json: what the servers saw.
// logs-cut.mjs makes test cases of them. The gateway runs in real time, so a scenario takes up to two minutes.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { packageVersion } from "./common.mjs";
import { MODELS, PORTS, serveModel, Telegram } from "./logs-servers.mjs";

/**
 * @typedef {object} Scenario
 * @property {import("./logs-servers.mjs").Turn[]} turns
 * @property {boolean} [queued] It lasts until the delivery queue gives its verdict.
 * @property {boolean} [restart] The gateway is restarted once the reply has failed.
 * @property {string} [cause] What explain has to name.
 * @property {string} [poll] Telegram's answer to polls while it lasts.
 * @property {(config: any) => void} [edit] A change to the config while it lasts.
 * @property {number} [kills] How often the gateway is killed and started again, once any reply is being sent.
 * @property {number} [crashes] How often at most it is killed as it starts, until it holds back its channels.
 * @property {RegExp} [until] It lasts until the console shows this, and not until its turns are answered.
 * @property {number} [patience] Seconds after which it ends anyway. By default 300.
 */

/**
 * @typedef {object} Truth
 * @property {string} release
 * @property {string} setup
 * @property {Record<string, string>} local This machine's paths, and what an excerpt shows in their place.
 * @property {Played[]} scenarios
 * @typedef {{ name: string, cause?: string, start: number, end: number, bytes: number[],
 *   turns: import("./logs-servers.mjs").LiveTurn[] }} Played
 */

const times = (/** @type {string} */ step, count = 99) => Array.from({ length: count }, () => step);

/**
 * @param {string} cause
 * @param {string} agent
 * @param {string} step
 * @returns {Scenario} One turn, of which every request to the model gets this answer.
 */
const failing = (cause, agent, step) => ({ cause, turns: [{ agent, anthropic: times(step) }] });

/** @type {Record<string, Scenario>} */
const SCENARIOS = {
  "clean": { turns: [{}] },
  "side-call-529": { turns: [{ side: "529" }] },
  "model-529-twice": { turns: [{ anthropic: times("529", 2) }] },
  "model-429-hint": { turns: [{ anthropic: ["429:retry-after=3"] }] },
  "model-500-reset": { turns: [{ agent: "gpt", openai: ["500", "ECONNRESET"] }] },
  "model-timeout": { turns: [{ agent: "gpt", openai: ["timeout"] }] },
  "model-503-steady": { turns: [{ agent: "gpt", openai: times("503") }] },
  "model-529-fallback": { turns: [{ agent: "duo", anthropic: times("529") }] },
  "model-429-fallback": { turns: [{ agent: "duo", anthropic: times("429:retry-after=120") }] },
  "model-all-fail": { turns: [{ agent: "duo", anthropic: times("529"), openai: times("500") }] },
  "model-401": { turns: [{ anthropic: times("401") }] },
  "model-401-again": { turns: [{ anthropic: times("401") }] },
  "two-models": { turns: [{ anthropic: times("529", 3) }, { agent: "gpt", openai: times("500", 2), after: 0.5 }] },
  "tg-429-recovers": { turns: [{ telegram: times("429:retry_after=2", 2) }] },
  "tg-parse-error": { turns: [{ telegram: ["parse-error"] }] },
  "tg-429-spent": { turns: [{ telegram: times("429:retry_after=2", 3) }], queued: true },
  "tg-502": { turns: [{ telegram: ["502"] }], queued: true },
  "tg-reset": { turns: [{ telegram: ["ECONNRESET"] }], queued: true },
  "tg-403": { turns: [{ telegram: times("403") }], queued: true },
  "tg-timeout": { turns: [{ telegram: ["timeout"] }], queued: true },
  "tg-refused": { turns: [{ down: 14 }], queued: true },
  "tg-restart": { turns: [{ down: 600 }], queued: true, restart: true },
  "two-sends": { turns: [{ telegram: ["502"] }, {}, { telegram: ["ECONNRESET"], after: 1 }], queued: true },
  "stream-429": { turns: [{ telegram: times("429:retry_after=2", 2) }] },
  "stream-502": { turns: [{ telegram: ["502"] }] },

  "overloaded": failing("overloaded", "busy", "529"),
  "server-error": failing("server-error", "broken", "500"),
  "network": failing("network", "cutoff", "ECONNRESET"),
  "timeout": failing("timeout", "slow", "timeout"),
  "usage-limit": failing("usage-limit", "plan", "429:body=usage"),
  "billing": failing("billing", "broke", "400:body=billing"),
  "cooldown": failing("cooldown", "broke", "400:body=billing"),
  // Early releases lock only a key that an auth profile holds, and pass it over only if there is a fallback.
  "stored-billing": failing("billing", "stored", "400:body=billing"),
  "stored-cooldown": { cause: "cooldown", turns: [0, 10].map((after) => ({ agent: "stored", anthropic: times("400:body=billing"), after })) },
  "key-refused": failing("key-refused", "wrongkey", "401"),
  "login-expired": failing("login-expired", "stale", "401:body=expired"),
  "no-key": failing("no-key", "keyless", "ok"),
  "unknown-model": failing("unknown-model", "nosuch", "ok"),
  "context-overflow": failing("context-overflow", "small", "400:body=overflow"),
  "bad-request": failing("bad-request", "picky", "400"),
  "stream-cut": failing("stream-cut", "flaky", "cut"),
  "empty-answer": failing("empty-answer", "mute", "empty"),
  "no-reply": { ...failing("no-reply", "quiet", "silent"), until: /no queued reply|outbound send ok/ },
  // In a direct chat, later releases take silence for an empty answer.
  "group-no-reply": { cause: "no-reply", turns: [{ agent: "quiet", anthropic: times("silent"), group: true }], until: /no queued reply|outbound send ok/ },
  "rate-limit": { cause: "rate-limit", turns: [{ anthropic: times("429:retry-after=3", 1) }] },
  "turn-timeout": { ...failing("turn-timeout", "endless", "timeout"), edit: (c) => (c.agents.defaults.timeoutSeconds = 45) },
  "stuck": { ...failing("stuck", "endless", "timeout"), until: /stuck session recovery outcome/, patience: 600 },
  "rejected": { cause: "rejected", turns: [{ telegram: times("403") }] },
  "interrupted": { cause: "interrupted", turns: [{ telegram: ["timeout"] }], kills: 1, until: /blind replay|Recovered delivery/ },
  "second-poller": { cause: "second-poller", turns: [], poll: "409", until: /conflict/i },
  // Only early releases take a wait that Telegram has asked for to be a stall.
  "polling-stall": { cause: "polling-stall", turns: [], poll: "429:retry_after=100000", until: /Polling stall/, patience: 780 },
  "channel-down": { cause: "channel-down", turns: [], poll: "400", until: /ingress failed|channel exited/ },
  "token-revoked": { cause: "token-revoked", turns: [], poll: "401", until: /Unauthorized/ },
  "config-refused": { cause: "config-refused", turns: [], edit: (c) => (c.gateway.prot = 1), until: /invalid config/ },
  "start-blocked": { cause: "start-blocked", turns: [], edit: (c) => delete c.gateway.mode, kills: 1, until: /start blocked/ },
  "crash-loop": { cause: "crash-loop", turns: [], crashes: 8, until: /\[gateway\] ready/, patience: 600 },

  // A night, on which nothing was built.
  "night-402": { cause: "billing", turns: [{ agent: "gpt", openai: times("402") }] },
  "night-404": failing("unknown-model", "retired", "404"),
  "night-403": failing("key-refused", "barred", "403"),
  "night-no-chat": { cause: "rejected", turns: [{ telegram: times("400") }] },
  "night-500": { cause: "server-error", turns: [{ telegram: ["502"] }] },
  "night-asleep": { ...failing("rate-limit", "tired", "429:retry-after=7200"), until: /delayMs=7200000/ },

  // And another.
  "second-night-key": failing("key-refused", "pretty", "400:body=pretty"),
  "second-night-quota": { cause: "billing", turns: [{ agent: "gpt", openai: times("429:body=quota") }] },
  "second-night-413": failing("context-overflow", "huge", "413"),
  "second-night-closed": failing("network", "closed", "ok"),
  "second-night-proxy": failing("server-error", "proxied", "502:body=html"),
  "second-night-webhook": { cause: "second-poller", turns: [], poll: "409:body=webhook", until: /conflict/i },
};

/** @type {Record<string, { logging?: object, streaming?: string, retry?: object, terminal?: boolean }>} */
const SETUPS = {
  default: {},
  tty: { terminal: true },
  json: { logging: { consoleStyle: "json" } },
  debug: { logging: { level: "debug" } },
  partial: { streaming: "partial" },
  refused: { retry: { maxAttempts: 5 } },
};

const [install, out, setupName, ...names] = process.argv.slice(2);
const setup = SETUPS[setupName];
if (!setup || names.some((name) => !SCENARIOS[name])) {
  console.error(`usage: logs.mjs INSTALL_DIR OUT_DIR ${Object.keys(SETUPS).join("|")} [${Object.keys(SCENARIOS).join("|")}]...`);
  process.exit(2);
}
if (Object.values(os.networkInterfaces()).flat().some((address) => !address?.internal)) {
  console.error("refusing to run: use a network namespace that has only loopback");
  process.exit(2);
}

const openclaw = path.resolve(install, "node_modules/openclaw");
const release = packageVersion(openclaw);
const hasAgentEntries = Number(release.split(".")[1]) >= 8;
const home = path.resolve(out, "home");
const consoleLog = path.resolve(out, "console.log");
// With NODE_COMPILE_CACHE set, the gateway would be a grandchild, and outlive a kill.
const env = {
  HOME: home, TMPDIR: home, PATH: process.env.PATH,
  OPENCLAW_NO_RESPAWN: "1", TERM: setup.terminal ? "xterm-256color" : undefined,
};

let lastChat = 700000000;
const scenarios = names.map((name) => ({
  name,
  ...SCENARIOS[name],
  turns: SCENARIOS[name].turns.map((turn) => ({ ...structuredClone(turn), chat: ++lastChat * (turn.group ? -1 : 1), requests: [] })),
}));
/** @type {import("./logs-servers.mjs").LiveTurn[]} */
const turns = scenarios.flatMap((scenario) => scenario.turns);
const ownProviders = [...new Set(turns.flatMap(({ agent }) => (agent && !["gpt", "duo"].includes(agent) ? [agent] : [])))];

/** @returns {object} */
function gatewayConfig() {
  const claude = `anthropic/${MODELS.anthropic}`;
  const gpt = `openai/${MODELS.openai}`;
  const agents = { main: { model: { primary: claude } }, gpt: { model: { primary: gpt } }, duo: { model: { primary: claude, fallbacks: [gpt] } } };
  const provider = (/** @type {string} */ baseUrl, /** @type {string} */ api, /** @type {string} */ id) => (
    { baseUrl, api, apiKey: "FAKE-provider-key", request: { allowPrivateNetwork: true }, models: [{ id, name: id, maxTokens: 8192 }] });
  /** @type {Record<string, object>} */
  const own = {};
  for (const id of ownProviders) {
    Object.assign(agents, { [id]: { model: { primary: `${id}/${MODELS.anthropic}`, fallbacks: id === "stored" ? [gpt] : undefined } } });
    const oddity = {
      slow: { timeoutSeconds: 10 }, keyless: { apiKey: undefined, auth: "token" }, stored: { apiKey: undefined },
      closed: { baseUrl: `http://127.0.0.1:${PORTS.closed}` },
    }[id];
    if (id !== "nosuch") own[id] = { ...provider(`http://127.0.0.1:${PORTS.anthropic}`, "anthropic-messages", MODELS.anthropic), ...oddity };
  }
  const anyChat = { channel: "telegram", accountId: "*" };
  // Earlier releases stream by default, and then log nothing of a lost reply.
  const streaming = setup.streaming ?? (hasAgentEntries ? undefined : "off");
  return {
    logging: { file: path.resolve(out, "file.log"), ...setup.logging },
    gateway: { mode: "local", bind: "loopback", port: 18789, auth: { mode: "token", token: "FAKE-gateway-token" } },
    discovery: { mdns: { mode: "off" } },
    update: { checkOnStart: false },
    session: { dmScope: "per-channel-peer" },
    plugins: { allow: ["telegram", "anthropic", "openai"] },
    models: {
      [hasAgentEntries ? "catalogRefresh" : "pricing"]: { enabled: false },
      providers: {
        ...own,
        anthropic: provider(`http://127.0.0.1:${PORTS.anthropic}`, "anthropic-messages", MODELS.anthropic),
        openai: { ...provider(`http://127.0.0.1:${PORTS.openai}/v1`, "openai-responses", MODELS.openai), timeoutSeconds: 10, agentRuntime: { id: "openclaw" } },
      },
    },
    agents: {
      defaults: { model: { primary: claude }, skipBootstrap: true, heartbeat: { every: "0m" } },
      ...(hasAgentEntries ? { ownership: "explicit", entries: agents } : { list: Object.entries(agents).map(([id, agent]) => ({ id, ...agent })) }),
    },
    bindings: [
      ...turns.filter((t) => t.agent).map((t) => ({ agentId: t.agent, match: { ...anyChat, peer: { kind: t.group ? "group" : "direct", id: String(t.chat) } } })),
      { agentId: "main", match: anyChat },
    ],
    channels: {
      telegram: {
        enabled: true, dmPolicy: "open", allowFrom: ["*"], retry: setup.retry, streaming: streaming && { mode: streaming },
        ...(turns.some((t) => t.group) && { groupPolicy: "open", groups: { "*": { requireMention: false } } }),
        botToken: "100009001:FAKE-telegram-token-0000000000000000", apiRoot: `http://127.0.0.1:${PORTS.telegram}`,
      },
    },
  };
}

// A closed port sees nothing, so a passive listener inside the gateway counts the refused requests.
// On a busy machine, some releases also need more than the 5 s that they allow a worker at start-up.
const REFUSAL_COUNTER = `import channels from "node:diagnostics_channel";
import fs from "node:fs";
import { registerHooks } from "node:module";
registerHooks({ load(url, context, next) {
  const loaded = next(url, context);
  if (!url.includes("lease-heartbeat-shared")) return loaded;
  return { ...loaded, source: String(loaded.source).replace("START_TIMEOUT_MS = 5e3", "START_TIMEOUT_MS = 6e4") };
} });
channels.subscribe("undici:request:error", ({ request, error }) => {
  if (error.code === "ECONNREFUSED" && request.path.endsWith("sendMessage")) fs.appendFileSync(process.env.HOME + "/refused", Date.now() + "\\n");
});`;

function makeHome() {
  const files = {
    ".openclaw/openclaw.json": JSON.stringify(gatewayConfig(), null, 2),
    ...Object.fromEntries(["duo", ...ownProviders].map((id) => [
      `.openclaw/agents/${id}/agent/settings.json`,
      JSON.stringify({ retry: { provider: { maxRetries: hasAgentEntries ? (id === "duo" ? 2 : 1) : undefined } } }),
    ])),
    "count-refusals.mjs": REFUSAL_COUNTER,
    "refused": "",
  };
  fs.mkdirSync(out); // never mix two recordings
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(home, name)), { recursive: true });
    fs.writeFileSync(path.join(home, name), text);
  }
  if (!ownProviders.includes("stored")) return;
  const paste = [`${openclaw}/openclaw.mjs`, "models", "auth", "--agent", "stored", "paste-api-key", "--provider", "stored"];
  spawnSync(process.execPath, paste, { env, cwd: home, input: "FAKE-provider-key\n", stdio: ["pipe", "inherit", "inherit"] });
}

/**
 * @param {() => boolean} done
 * @param {number} seconds When to give up.
 */
async function waitFor(done, seconds) {
  const end = Date.now() + seconds * 1000;
  while (!done() && Date.now() < end) await sleep(200);
}

/**
 * @param {RegExp} [farEnough] A line of the console that ends the wait.
 * @returns {Promise<(signal?: NodeJS.Signals) => Promise<void>>} What stops the gateway, once it polls or has exited.
 */
async function startGateway(farEnough = /breaker/) {
  let argv = [process.execPath, "--import", `${home}/count-refusals.mjs`, `${openclaw}/openclaw.mjs`, "gateway", "run"];
  if (setup.terminal) argv = ["script", "-qec", `stty cols 200 rows 50; exec ${argv.map((word) => `'${word}'`).join(" ")}`, "/dev/null"];
  const sink = fs.openSync(consoleLog, "a");
  const gateway = spawn(argv[0], argv.slice(1), { env, cwd: home, stdio: ["pipe", sink, sink] });
  process.on("exit", () => gateway.kill("SIGKILL"));
  const exited = () => gateway.exitCode !== null || gateway.signalCode !== null;
  const pollsBefore = telegram.polls;
  const from = fs.statSync(consoleLog).size;
  const isFarEnough = () => farEnough.test(fs.readFileSync(consoleLog).subarray(from).toString());
  await waitFor(() => exited() || telegram.polls > pollsBefore || isFarEnough(), 1200);
  await sleep(4000);
  return async (signal) => {
    gateway.kill(signal);
    await waitFor(exited, 90);
  };
}

/**
 * @param {typeof scenarios[number]} scenario
 * @returns {Promise<Played>}
 */
async function play(scenario) {
  const start = Date.now();
  const from = fs.statSync(consoleLog).size;
  const count = (/** @type {RegExp} */ pattern) => fs.readFileSync(consoleLog).subarray(from).toString().match(pattern)?.length ?? 0;
  /** @type {import("./logs-servers.mjs").LiveTurn[]} */
  const played = scenario.turns;
  const saveConfig = async (edit = (/** @type {object} */ _) => {}, waitMs = 15_000) => {
    const config = gatewayConfig();
    edit(config);
    fs.writeFileSync(`${home}/.openclaw/openclaw.json`, JSON.stringify(config, null, 2));
    await sleep(waitMs); // the gateway watches the file
  };
  if (scenario.edit && played.length > 0) {
    await stopGateway(); // a channel that is running keeps the config that it started with
    await saveConfig(scenario.edit, 0);
    stopGateway = await startGateway();
  } else if (scenario.edit && !scenario.kills) await saveConfig(scenario.edit);
  telegram.pollAnswer = scenario.poll ?? "ok";
  for (const turn of played) {
    await sleep((turn.after ?? 0) * 1000);
    telegram.ask(turn.chat);
  }
  const answered = () => played.filter(({ requests }) => requests.some((r) => r.channel === "telegram" && r.answer === "ok")).length;
  const failed = () => count(/final reply failed|stream preview failed/g);
  for (let kill = 0; kill < (scenario.kills ?? 0); kill++) {
    await waitFor(() => played.every(({ requests }) => requests.some((r) => r.channel === "telegram")), 300);
    await stopGateway("SIGKILL");
    if (scenario.edit) await saveConfig(scenario.edit, 0);
    stopGateway = await startGateway();
  }
  for (let crash = 0; crash < (scenario.crashes ?? 0) && count(/breaker/) === 0; crash++) {
    await stopGateway("SIGKILL");
    stopGateway = await startGateway(/breaker|spawn broker ready|auto-enabled plugins|starting HTTP server/); // by then the boot is counted
  }
  await waitFor(() => (scenario.until ? count(scenario.until) > 0 : answered() + failed() >= played.length), scenario.patience ?? 300);
  telegram.pollAnswer = "ok";
  if (scenario.restart) {
    await stopGateway();
    telegram.open();
    stopGateway = await startGateway();
  }
  if (scenario.queued) await waitFor(() => count(/Delivery entry|drained delivery|Recovered delivery|permanent error|exceeded max/g) >= failed(), 150);
  await sleep(2500);

  const [end, to] = [Date.now(), fs.statSync(consoleLog).size];
  if (scenario.edit) await saveConfig();
  if (scenario.poll) {
    const pollsBefore = telegram.polls;
    await waitFor(() => telegram.polls > pollsBefore, 60);
  }

  const refusals = fs.readFileSync(`${home}/refused`, "utf8").split("\n").map(Number).filter((at) => at >= start);
  const cutOff = played.find((turn) => turn.down);
  cutOff?.requests.push(...refusals.map((at) => ({ at, channel: "telegram", answer: "ECONNREFUSED" })));
  cutOff?.requests.sort((a, b) => a.at - b.at);
  return { name: scenario.name, cause: scenario.cause, start, end, bytes: [from, to], turns: played };
}

const telegram = new Telegram(turns);
for (const provider of /** @type {const} */ (["anthropic", "openai"])) {
  serveModel(provider, turns, (turn) => {
    if (!turn.down) return;
    telegram.close();
    setTimeout(() => telegram.open(), turn.down * 1000);
  });
}
process.once("SIGTERM", () => process.exit(1));
makeHome();

/** @type {Truth} */
const truth = { release, setup: setupName, local: { [home]: "/home/user", [path.resolve(out)]: "/tmp/openclaw", [path.resolve(install)]: "/usr/lib" }, scenarios: [] };
const saveTruth = () => fs.writeFileSync(path.join(out, "truth.json"), JSON.stringify(truth, null, 1));
saveTruth();
let stopGateway = await startGateway();
if (scenarios.length > 0 && telegram.polls === 0) {
  console.error(`the gateway did not start; see ${consoleLog}`);
  process.exit(1);
}
for (const scenario of scenarios) {
  truth.scenarios.push(await play(scenario));
  saveTruth();
}
await stopGateway();

// With the gateway stopped, `openclaw logs` reads the file itself.
for (const form of scenarios.some(({ cause }) => !cause) ? ["plain", "json"] : []) {
  const sink = fs.openSync(path.join(out, `cli-${form}.log`), "w");
  const argv = [`${openclaw}/openclaw.mjs`, "logs", `--${form}`, "--limit", "5000", "--max-bytes", "1000000"];
  spawnSync(process.execPath, argv, { env, cwd: home, stdio: ["ignore", sink, sink], timeout: 120_000 });
}
process.exit(0);
