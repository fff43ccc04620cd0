// What the recorders share. `record` starts each of them as
//
//   node AREA.mjs INSTALL_DIR CASES.jsonl > recorded.jsonl
//
// where INSTALL_DIR holds node_modules/openclaw.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

/** @typedef {Record<string, string>} Env */

/**
 * The part of an OpenClaw config that the recorders touch.
 * @typedef {{ channels?: Record<string, ChannelConfig>, agents?: { defaults?: object } }} Config
 * @typedef {{ accounts?: Record<string, Record<string, unknown>>, [key: string]: unknown }} ChannelConfig
 */

/**
 * A send, or a model call, against a scripted server.
 * @typedef {object} Case
 * @property {string} id
 * @property {string} [openclaw] The release that `want` holds for.
 * @property {string} channel "telegram", "discord" or a model provider.
 * @property {string} operation
 * @property {Config} config
 * @property {string | null} [account]
 * @property {Env} [env]
 * @property {string} script The server's answers in order, such as "503x5 429:retry_after=2 ok".
 * @property {number} draw The value of every jitter draw, from 0 to 1.
 * @property {Want} [want]
 */

/**
 * What OpenClaw did. Each recorder adds fields of its own.
 * @typedef {{ requests: number, waits_ms: number[], outcome: Outcome, [field: string]: unknown }} Want
 * @typedef {"delivered" | "failed" | "parked"} Outcome
 */

/**
 * The scripted answer to one request.
 * @typedef {object} Step
 * @property {string} name "ok", an HTTP status or a transport fault.
 * @property {Record<string, string>} options The `:key=value` pairs after the name.
 * @property {number} [lastsMs] The length of an outage, which answers every request until it ends.
 */

/** @typedef {{ file: string, source: string }} Bundle */

const writeStdout = process.stdout.write.bind(process.stdout);
const { PATH } = process.env;
let scratch = "";

/**
 * @param {string} message
 * @returns {never}
 */
function refuse(message) {
  console.error(message);
  process.exit(2);
}

/**
 * Ends the recorder with the status that says that this release is beyond it.
 * @param {string} reason
 * @returns {never}
 */
export function cannotDrive(reason) {
  console.error(reason);
  process.exit(3);
}

/**
 * Checks the arguments and the network, and reads the cases. Call it before loading OpenClaw.
 * @returns {{ modules: string, dist: string, release: string, cases: unknown[] }}
 */
export function start() {
  if (process.argv.length !== 4) refuse(`usage: node ${path.basename(process.argv[1])} INSTALL_DIR CASES.jsonl`);
  if (Object.values(os.networkInterfaces()).flat().some((address) => !address?.internal)) {
    refuse("refusing to run: use a network namespace that has only loopback");
  }
  const [installDir, casesFile] = process.argv.slice(2);
  const modules = path.resolve(installDir, "node_modules");
  const root = fs.realpathSync(path.join(modules, "openclaw"));
  const cases = readJsonl(casesFile);

  scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "retrylint-record-")));
  process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  // OpenClaw's own logging must not end up among the records.
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return { modules, dist: path.join(root, "dist"), release: packageVersion(root), cases };
}

/**
 * Moves to an empty home and a bare environment, so that no key, proxy or config of the caller's
 * reaches OpenClaw.
 * @param {string} name
 * @param {Env} [env]
 * @returns {string} The home, which is removed on exit.
 */
export function enterHome(name, env = {}) {
  const home = path.join(scratch, name);
  fs.mkdirSync(home);
  process.chdir(home);
  for (const key of Object.keys(process.env)) delete process.env[key];
  Object.assign(process.env, { PATH, HOME: home, TMPDIR: scratch }, env);
  return home;
}

/**
 * @param {string} file
 * @returns {unknown[]}
 */
function readJsonl(file) {
  return fs.readFileSync(file === "-" ? 0 : file, "utf8").split("\n").filter((line) => line.trim()).map((line) => JSON.parse(line));
}

/**
 * Prints to the real standard output, and waits so that an exit cannot cut a pipe short.
 * @param {object[]} records
 * @returns {Promise<void>}
 */
export function writeJsonl(records) {
  const text = records.map((record) => `${JSON.stringify(record)}\n`).join("");
  return new Promise((resolve, reject) => writeStdout(text, (error) => (error ? reject(error) : resolve())));
}

/**
 * Exits outright, because OpenClaw leaves timers and sockets open.
 * @param {string} release
 * @param {number} recorded
 * @param {number} total
 * @returns {never}
 */
export function finish(release, recorded, total) {
  console.error(`OpenClaw ${release}: recorded ${recorded}, skipped ${total - recorded}`);
  process.exit(0);
}

/**
 * Keeps the cases that name this release or none, and labels them all with it.
 * @template {{ id: string, openclaw?: string }} C
 * @param {C[]} cases
 * @param {string} release
 * @returns {C[]}
 */
export function casesFor(cases, release) {
  return cases
    .filter((c) => (c.openclaw ?? release) === release)
    .map(({ id, openclaw, ...rest }) => ({ id, openclaw: release, ...rest }));
}

/**
 * Prints each of the release's cases with a fresh "want", and exits.
 * @template {{ id: string }} C
 * @param {C[]} cases
 * @param {string} release
 * @param {(c: C) => Promise<object | null>} record Gives null for a case that does not apply.
 * @returns {Promise<never>}
 */
export async function recordEach(cases, release, record) {
  let recorded = 0;
  for (const c of casesFor(cases, release)) {
    const want = await record(c);
    if (!want) continue;
    await writeJsonl([{ ...c, want }]);
    recorded += 1;
  }
  return finish(release, recorded, cases.length);
}

/**
 * The answer to every request after the script has run out.
 * @type {Step}
 */
export const OK = { name: "ok", options: {} };

/** @type {Record<string, number>} */
const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/**
 * Expands a script into one step per request: "503x2 ok" gives 503, 503, ok.
 * @param {string} script
 * @param {(name: string) => boolean} canServe
 * @returns {Step[]}
 */
export function parseScript(script, canServe) {
  return script.split(/\s+/).filter(Boolean).flatMap((token) => {
    const [, body, repeat = 1, length, unit] = /^(.+?)(?:x(\d+)|@([\d.]+)(ms|s|m|h))?$/.exec(token) ?? [];
    const [name, ...pairs] = body.split(":");
    if (!canServe(name)) throw new Error(`unknown script step: ${token}`);
    const options = Object.fromEntries(pairs.map((pair) => pair.split("=")));
    if (length) return [{ name, options, lastsMs: Number(length) * UNIT_MS[unit] }];
    return Array.from({ length: Number(repeat) }, () => ({ name, options }));
  });
}

/**
 * @param {string} dir
 * @returns {string}
 */
export function packageVersion(dir) {
  return JSON.parse(fs.readFileSync(path.join(dir, "package.json"), "utf8")).version;
}

/**
 * Bundle names end in a hash that changes with each release, so they are matched by pattern.
 * @param {string} dir May be absent.
 * @param {RegExp} [pattern]
 * @returns {Bundle[]}
 */
export function readBundles(dir, pattern = /^/) {
  if (!fs.existsSync(dir)) return [];
  return fs
    .readdirSync(dir)
    .filter((name) => pattern.test(name) && /\.m?js$/.test(name))
    .map((name) => path.join(dir, name))
    .map((file) => ({ file, source: fs.readFileSync(file, "utf8") }));
}

/**
 * Imports `name` from the first bundle that exports it, under whatever alias the bundler chose.
 * @param {Bundle[]} bundles
 * @param {string} name
 * @returns {Promise<unknown>} Undefined if none does.
 */
export async function findExport(bundles, name) {
  const exported = new RegExp(`^export \\{(?:.*,)? ${name}(?: as ([\\w$]+))?(?:,| \\})`, "m");
  for (const { file, source } of bundles) {
    const match = exported.exec(source);
    if (match) return (await import(pathToFileURL(file).href))[match[1] ?? name];
  }
  return undefined;
}

/**
 * As findExport, for a symbol that the release must have.
 * @param {Bundle[]} bundles
 * @param {string} name
 * @returns {Promise<unknown>}
 */
export async function requireExport(bundles, name) {
  const found = await findExport(bundles, name);
  if (!found) throw new Error(`${name} not found in this OpenClaw release`);
  return found;
}
