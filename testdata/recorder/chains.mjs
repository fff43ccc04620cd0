// Records how a release resolves the names of models. It asks the release's own functions, and makes no request.
//
// A case's "want" has the agent's chain, each model with the runtime that is preferred where every plugin is
// at hand. The case {"id":"catalog"} asks for what is built in, which internal/openclaw/provider embeds.
import fs from "node:fs";
import path from "node:path";
import { enterHome, recordEach, start } from "./common.mjs";
import { expose } from "./symbols.mjs";

/**
 * @typedef {{ id: string, config: object, env?: Record<string, string> }} ChainCase
 * @typedef {{ provider: string, model: string }} Ref
 * @typedef {{ api?: string, models?: { id: string, api?: string }[] }} Listing
 * @typedef {object} Manifest
 * @property {string[]} [providers]
 * @property {string[]} [cliBackends]
 * @property {{ providers?: Record<string, Listing>, aliases?: Record<string, { api?: string }> }} [modelCatalog]
 * @property {{ providers: Record<string, { aliases?: Record<string, string>, prefixWhenBare?: string }> }} [modelIdNormalization]
 */

const { modules, dist, release, cases } = start();
const home = enterHome("home");
const symbols = expose(modules, {
  DEFAULT_MODEL_ALIASES: {},
  LEGACY_CODEX_PROVIDER_IDS: {},
  loadConfig: { in: /[\\/]io[-.]/ },
  resetConfigRuntimeState: {},
  resolveAgentHarnessPolicy: {},
  resolveAgentModelFallbacksOverride: {},
  resolveDefaultModelForAgent: {},
  resolveModelCandidateChain: {},
});
/** @type {(name: string, ...args: unknown[]) => Promise<any>} */
const ask = async (name, ...args) => /** @type {(...args: unknown[]) => unknown} */ (await symbols.load(name))(...args);

/** @type {(config: object, model: Ref) => Promise<string>} */
const runtimeOf = async (config, { provider, model }) =>
  (await ask("resolveAgentHarnessPolicy", { provider, modelId: model, config, agentId: "main" })).runtime;

/**
 * @param {ChainCase} c
 * @returns {Promise<{ chain: string[] }>}
 */
async function chainOf({ config, env = {} }) {
  fs.mkdirSync(path.join(home, ".openclaw"), { recursive: true });
  fs.writeFileSync(path.join(home, ".openclaw/openclaw.json"), JSON.stringify(config));
  Object.assign(process.env, env);
  await ask("resetConfigRuntimeState");
  const cfg = await ask("loadConfig");
  for (const name of Object.keys(env)) delete process.env[name];
  const primary = await ask("resolveDefaultModelForAgent", { cfg, agentId: "main" });
  const fallbacksOverride = await ask("resolveAgentModelFallbacksOverride", cfg, "main");
  const chain = [];
  for (const ref of await ask("resolveModelCandidateChain", { cfg, agentId: "main", ...primary, fallbacksOverride })) {
    const runtime = await runtimeOf(cfg, ref);
    chain.push(`${ref.provider}/${ref.model}${runtime === "auto" || runtime === "openclaw" ? "" : ` in ${runtime}`}`);
  }
  return { chain };
}

const API = /\b(anthropic-messages|openai-completions|openai-responses|bedrock-converse-stream|google-vertex)\b|\bapi: "(ollama)"/;

/**
 * A manifest may leave the API to its plugin's code, and a plugin that is not bundled has only its page in the manual.
 * @param {string[]} files
 * @returns {string} The first API that they name, or "".
 */
function apiNamedIn(files) {
  const text = files.filter((file) => fs.existsSync(file)).map((file) => fs.readFileSync(file, "utf8")).join("\n");
  const [, named, own] = API.exec(text) ?? [];
  return named ?? own ?? (/^\| API .*Anthropic/m.test(text) ? "anthropic-messages" : /^\| API .*(OpenAI-compatible|Completions)/m.test(text) ? "openai-completions" : "");
}

// Each of these is tried on a plain OpenAI model, to see whether it takes the model out of Codex.
const OPENAI_SETTINGS = {
  baseUrl: "http://provider.test/v1", api: "openai-completions", timeoutSeconds: 60, headers: { a: "b" }, request: { allowPrivateNetwork: true },
  params: { a: 1 }, authHeader: false, apiKey: "fake",
};

/** @returns {Promise<object>} */
async function catalog() {
  /** @type {Record<string, Record<string, string>>} */
  const { apis, names, prefixes } = { apis: {}, names: {}, prefixes: {} };
  const programs = [];
  const page = (/** @type {string} */ link) => path.join(dist, "../docs", `${link}.md`);
  const external = JSON.parse(fs.readFileSync(path.join(dist, "../scripts/lib/official-external-provider-catalog.json"), "utf8"));
  for (const { id, aliases = [], docs } of external.entries.flatMap((/** @type {any} */ entry) => entry.openclaw.providers ?? [])) {
    for (const name of [id, ...aliases]) apis[name] = docs?.endsWith(`/${id}`) ? apiNamedIn([page(docs)]) : "";
  }
  for (const file of fs.globSync(path.join(dist, "extensions/*/openclaw.plugin.json")).sort()) {
    /** @type {Manifest} */
    const { providers = [], cliBackends = [], modelCatalog = {}, modelIdNormalization } = JSON.parse(fs.readFileSync(file, "utf8"));
    const code = ["provider-discovery.js", "provider-catalog.js", "index.js"].map((name) => path.join(file, "..", name));
    programs.push(...cliBackends);
    for (const id of [...providers, ...cliBackends]) {
      const { api, models = [] } = modelCatalog.providers?.[id] ?? {};
      const plugin = path.basename(path.dirname(file));
      // A plugin's other providers, such as google-vertex, need not speak as its first does.
      const named = id === plugin || plugin === "minimax" ? apiNamedIn([...code, page(`providers/${plugin}`)]) : "";
      apis[id] = api ?? (id === "google" ? "google-generative-ai" : API.test(id) ? id : named);
      for (const model of models) if (model.api && model.api !== api) apis[`${id}/${model.id}`] = model.api;
    }
    for (const [id, { api }] of Object.entries(modelCatalog.aliases ?? {})) apis[id] = api ?? apis[providers[0]];
    for (const [id, { aliases = {}, prefixWhenBare }] of Object.entries(modelIdNormalization?.providers ?? {})) {
      for (const [alias, model] of Object.entries(aliases)) names[`${id}/${alias}`] = model;
      if (prefixWhenBare) prefixes[id] = prefixWhenBare;
    }
  }
  const primary = await ask("resolveDefaultModelForAgent", { cfg: {} });
  const leaveCodex = [];
  for (const [key, value] of Object.entries(OPENAI_SETTINGS)) {
    if ((await runtimeOf({ models: { providers: { openai: { [key]: value } } } }, primary)) !== "codex") leaveCodex.push(key);
  }
  if ((await runtimeOf({ agents: { defaults: { params: { temperature: 1 } } } }, primary)) !== "codex") leaveCodex.push("agent params");
  const legacy = symbols.has("LEGACY_CODEX_PROVIDER_IDS") ? [...(await symbols.load("LEGACY_CODEX_PROVIDER_IDS"))] : ["openai-codex"];
  return {
    default: `${primary.provider}/${primary.model}`,
    aliases: await symbols.load("DEFAULT_MODEL_ALIASES"),
    apis, names, prefixes, programs, leaveCodex,
    legacy: legacy.filter((id) => !(id in apis)),
  };
}

await recordEach(/** @type {ChainCase[]} */ (cases), release, (c) => (c.id === "catalog" ? catalog() : chainOf(c)));
