// Answers the questions of internal/dev/recordkeys about the keys that a release accepts.
// It also records the verdicts in testdata/recorded/keys.jsonl. Each line comes back with its "want".
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { enterHome, finish, start, writeJsonl } from "./common.mjs";
import { expose } from "./symbols.mjs";

/**
 * "describe" asks for the schemas and the lists of names. "names" for the keys that are marked sensitive and the bundled web searches.
 * "validate" gives a config to the validator alone, which is quick. "load" writes it to a file, which OpenClaw then reads as it does at start-up.
 * @typedef {{ ask: "describe" | "names" } | { ask: "validate" | "load", config: string, env?: Record<string, string> }} Question
 * @typedef {{ printed: object, input: object, plugins: string[], providers: string[] }} Description
 * @typedef {{ valid: boolean, paths: string[] }} Verdict
 * @typedef {{ sensitive: string[], searches: string[] }} Names
 * @typedef {{ path: string }} Issue
 */

/**
 * @typedef {object} ConfigModule
 * @property {(config: unknown, options: object) => { ok: boolean, issues?: Issue[] }} validateConfigObjectWithPlugins
 * @property {() => Promise<{ valid: boolean, issues: Issue[] }>} readConfigFileSnapshot
 * @property {() => Promise<{ pluginMetadataSnapshot?: object }>} readConfigFileSnapshotWithPluginMetadata
 */

const { modules, dist, release, cases } = start();
const PROVIDERS = "BUILT_IN_MODEL_PROVIDER_OVERLAY_IDS";
const symbols = expose(modules, { OpenClawSchema: {}, [PROVIDERS]: {}, readBestEffortRuntimeConfigSchema: {} });
const home = enterHome("home");
const bareEnv = { ...process.env };
let homes = 0;

/** @returns {Promise<Description>} */
async function describe() {
  // To a file, as OpenClaw exits before a pipe has taken 2 MB.
  const printedFile = path.join(home, "schema.json");
  execFileSync(process.execPath, [path.join(dist, "../openclaw.mjs"), "config", "schema"], { stdio: ["ignore", fs.openSync(printedFile, "w"), "inherit"] });

  /** @type {{ toJSONSchema: (options: object) => object }} */
  const schema = await symbols.load("OpenClawSchema");
  const extensions = path.join(dist, "extensions");
  return {
    printed: JSON.parse(fs.readFileSync(printedFile, "utf8")),
    input: schema.toJSONSchema({ io: "input", target: "draft-07", unrepresentable: "any" }),
    plugins: fs.readdirSync(extensions).filter((name) => fs.existsSync(path.join(extensions, name, "openclaw.plugin.json"))).sort(),
    providers: symbols.has(PROVIDERS) ? [...(await symbols.load(PROVIDERS))].sort() : [],
  };
}

/** @returns {Promise<Names>} */
async function names() {
  /** @type {() => Promise<{ uiHints: Record<string, { sensitive?: boolean }> }>} */
  const readSchema = await symbols.load("readBestEffortRuntimeConfigSchema");
  const hints = Object.entries((await readSchema()).uiHints);
  const marked = hints.filter(([at, hint]) => hint.sensitive && !at.startsWith("plugins.")).map(([at]) => at);
  const outermost = marked.filter((at) => !marked.some((other) => at.startsWith(`${other}.`)));
  const manifests = fs.globSync(path.join(dist, "extensions/*/openclaw.plugin.json")).map((file) => JSON.parse(fs.readFileSync(file, "utf8")));
  return {
    sensitive: [...new Set(outermost.map((at) => at.split(/[.[\]*]+/).findLast(Boolean) ?? at))].sort(),
    searches: manifests.flatMap((manifest) => manifest.contracts?.webSearchProviders ?? []).sort(),
  };
}

/** @param {string} config */
function writeConfig(config) {
  const configFile = path.join(process.cwd(), ".openclaw/openclaw.json");
  fs.mkdirSync(path.dirname(configFile), { recursive: true });
  fs.writeFileSync(configFile, config);
}

/** @returns {Promise<{ real: ConfigModule, pluginMetadataSnapshot?: object }>} */
async function loadOpenClaw() {
  /** @type {ConfigModule} */
  const real = await import(pathToFileURL(path.join(dist, "config/config.js")).href);
  // Finding the plugins is most of a validation, and gives the same result each time.
  writeConfig("{ plugins: {} }");
  const { pluginMetadataSnapshot } = await real.readConfigFileSnapshotWithPluginMetadata();
  return { real, pluginMetadataSnapshot };
}

/** @type {ReturnType<typeof loadOpenClaw> | undefined} */
let loading;

/**
 * @param {boolean} valid
 * @param {Issue[]} [issues]
 * @returns {Verdict}
 */
function verdict(valid, issues = []) {
  return { valid, paths: [...new Set(issues.map((issue) => issue.path))].sort() };
}

/**
 * @param {Question} question
 * @returns {Promise<Description | Verdict | Names>}
 */
async function answer(question) {
  if (question.ask === "describe") return describe();
  if (question.ask === "names") return names();
  loading ??= loadOpenClaw();
  const { real, pluginMetadataSnapshot } = await loading;
  if (question.ask === "validate") {
    try {
      const { ok, issues } = real.validateConfigObjectWithPlugins(JSON.parse(question.config), { pluginMetadataSnapshot });
      return verdict(ok, issues);
    } catch (error) {
      // A few of its checks parse a URL unguarded. The loader takes that as a refusal.
      if (error.code !== "ERR_INVALID_URL") throw error;
      return verdict(false, [{ path: "<thrown>" }]);
    }
  }
  // Loading keeps a config's plugin installs in its home, and sets its variables. A fresh home is slow.
  if (question.config.includes("installs")) enterHome(`home-${homes++}`);
  Object.assign(process.env, question.env);
  writeConfig(question.config);
  const { valid, issues } = await real.readConfigFileSnapshot();
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, bareEnv);
  process.chdir(home);
  return verdict(valid, issues);
}

const answers = [];
for (const question of /** @type {Question[]} */ (cases)) answers.push({ ...question, want: await answer(question) });
await writeJsonl(answers);
finish(release, answers.length, cases.length);
