// Cuts an excerpt out of a recording of logs.mjs, writes it to DEST_DIR, and prints its case for cases.jsonl.
//
//   node logs-cut.mjs RECORDING_DIR DEST_DIR SCENARIO[+SCENARIO...] console|file|cli-plain|cli-json [PATTERN]
//
// With PATTERN, the excerpt stops at the first line that matches. A case's `want` is what the servers saw until then.
//
//   node logs-cut.mjs RECORDING_DIR DEST_DIR NAME causes
//
// keeps the whole console and file under DEST_DIR/causes, and prints a case for causes.jsonl for each scenario.
import fs from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";

/** @typedef {import("./logs-servers.mjs").LiveTurn} Turn */

const [recording, dest, names, form, pattern] = process.argv.slice(2);
/** @type {import("./logs.mjs").Truth} */
const truth = JSON.parse(fs.readFileSync(path.join(recording, "truth.json"), "utf8"));
const scenarios = truth.scenarios.filter(({ name }) => names.split("+").includes(name));
const [first, last] = [scenarios[0], scenarios[scenarios.length - 1]];
const isEarly = Number(truth.release.split(".")[1]) < 8;
const NOISE = /isolated polling|tool policy removed|tool-search|slow SQLite|database integrity|dreaming|agent turn milestone|trace:embedded-run/;

const timeOf = (/** @type {string} */ line) => Date.parse(/\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)/.exec(line)?.[0] ?? "");

/** @returns {string[]} */
function excerpt() {
  const log = fs.readFileSync(path.join(recording, `${form}.log`));
  const all = (form === "console" ? log.subarray(first.bytes[0], last.bytes[1]) : log).toString().split("\n");
  const lines = all.filter((line) => line && !NOISE.test(line) && (form === "console" || (timeOf(line) >= first.start && timeOf(line) <= last.end)));
  return pattern ? lines.slice(0, 1 + lines.findIndex((line) => new RegExp(pattern).test(line))) : lines;
}

/**
 * @param {string[]} steps
 * @returns {string} The steps with their repeats counted, as in "529x2 ok".
 */
function script(steps) {
  return `${steps.join(" ")} `.replace(/(\S+) (?:\1 )+/g, (run, step) => `${step}x${run.length / (step.length + 1)} `).trim();
}

/**
 * @param {string} channel
 * @param {string[]} faults
 * @returns {"script" | "kind" | "nothing"} How much of the faults a log gives away.
 */
function logShows(channel, faults) {
  if (channel !== "telegram") return isEarly && faults.some((fault) => fault.includes("retry-after")) ? "kind" : "script";
  if (truth.setup === "partial") return isEarly ? "nothing" : "script";
  if (faults[0].startsWith("429") && faults.length < 3) return "nothing";
  return ["502", "403", "parse-error"].includes(faults[0]) ? "script" : "kind";
}

/**
 * @param {Turn} turn
 * @param {number} stop
 * @returns {object[]}
 */
function incidents({ chat, requests: withNotices }, stop) {
  const requests = withNotices.filter((r) => !r.notice);
  if (requests.length === 0) return [{ channel: "anthropic", outcome: "failed", script: "", log_shows: "script", chat }]; // its key was disabled
  return [...Map.groupBy(requests, (r) => r.channel)].flatMap(([channel, made]) => {
    const steps = made.filter((r) => r.at <= stop).map((r) => r.answer);
    const faults = steps.filter((step) => step !== "ok");
    if (faults.length === 0) return [];
    let outcome = channel === "telegram" ? "parked" : "unknown";
    if (steps.length === made.length) outcome = "failed";
    if (steps.at(-1) === "ok") outcome = "delivered";
    // Early releases log a refusal as they do a reset, until the queue speaks. None logs a preview that gets through.
    const hidden = outcome === "parked" ? isEarly : outcome === "delivered" && channel === "telegram" && truth.setup === "partial";
    const failedOver = channel === "anthropic" && requests.some((r) => r.channel === "openai");
    return [{
      channel, outcome, script: script(steps), log_shows: logShows(channel, faults), chat,
      failover_to: failedOver ? "openai" : undefined, log_outcome: hidden ? "unknown" : undefined,
    }];
  });
}

/**
 * @param {string[]} lines
 * @returns {string} The lines without this machine's name and paths.
 */
function published(lines) {
  let text = lines.map((line) => `${line}\n`).join("").replace(/(hostname\\*":\\*")[^"\\]+/g, "$1host");
  for (const [local, shown] of Object.entries(truth.local)) text = text.replaceAll(local, shown);
  return text;
}

if (form === "causes") {
  const kept = (/** @type {Buffer} */ log) => log.toString().split("\n").filter((line) => line && !/polling (worker|update|offset)|tool policy|tool-search|milestone/.test(line));
  const [printed, records] = ["console", "file"].map((name) => fs.readFileSync(path.join(recording, `${name}.log`)));
  const name = `${truth.release.slice("2026.".length)}-${names}`;
  fs.writeFileSync(path.join(dest, `causes/${name}-console.log`), published(kept(printed)));
  fs.writeFileSync(path.join(dest, `causes/${name}-file.log.gz`), gzipSync(published(kept(records))));
  for (const { name: id, cause, bytes } of truth.scenarios) {
    const lines = [kept(printed.subarray(0, bytes[0])).length + 1, kept(printed.subarray(0, bytes[1])).length];
    // 2026.8.2 fails in its own code when it runs a turn again, and the queue may speak late of the scenario before.
    const beside = Object.entries({ "internal-error": "outside the current turn", "interrupted": "blind replay", "unknown": "not ready for" });
    const also = beside.filter(([other, words]) => other !== cause && printed.subarray(...bytes).includes(words)).map(([other]) => other);
    const want = { causes: [cause], also };
    console.log(JSON.stringify({ id: `${name}-${id}`, file: `causes/${name}-console.log`, lines, openclaw: truth.release, basis: "recorded", want }));
  }
  process.exit(0);
}

const lines = excerpt();
const stop = pattern ? timeOf(lines[lines.length - 1]) : Infinity;

const label = form === "console" && ["tty", "json"].includes(truth.setup) ? `console-${truth.setup}` : form;
const id = [truth.release.slice("2026.".length), names.replaceAll("+", "-and-"), ...(pattern ? ["cut"] : []), label].join("-");
fs.writeFileSync(path.join(dest, `${id}.log`), published(lines));
const want = { incidents: scenarios.flatMap((s) => s.turns).flatMap((turn) => incidents(turn, stop)) };
console.log(JSON.stringify({ id, openclaw: truth.release, file: `${id}.log`, form: label, want }));
