// Puts every timer on the virtual clock, for work that runs on several tracks at once: a model
// that streams, a preview that follows it, a throttle. Importing it installs it. Linux only.
//
// clock.mjs counts pieces of work to know when time may move. Here the process is asked instead:
// time moves once no thread has anything to do.
import { ChildProcess } from "node:child_process";
import fs from "node:fs";
import { setTimeout as realPause } from "node:timers/promises";
import { clock, fire, setNow } from "./clock.mjs";
import { debug, play } from "./play.mjs";

/** @import { Timer } from "./clock.mjs" */

const GIVE_UP_MS = 300_000;
const DOUBT_MS = 5000;
/** These retire idle workers or guard their work, and have no bearing on a reply. */
const HOUSEKEEPING = /worker|sqlite|state-db|node:internal|undici/i;
const PENDING = /^(Immediate|FSReq|FileHandleCloseReq|CloseReq|ProcessWrap|ConnectWrap|SimpleWriteWrap|SimpleShutdownWrap)/;

clock.otherKind = (frames) => {
  if (HOUSEKEEPING.test(frames[0])) return null;
  return /sleep.*\bsendTrackedMessage\b/s.test(frames.join()) ? "wait" : "other";
};

/** @type {Set<number | undefined>} This process and its children. */
const pids = new Set([process.pid]);
const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (/** @type {{ args: string[] }} */ options) {
  const result = spawn.call(this, options);
  debug("child:", options.args.join(" ").slice(-120));
  if (this.pid) pids.add(this.pid);
  this.once("exit", () => pids.delete(this.pid));
  return result;
};

/** @type {Map<string, number>} Files under /proc stay open, as they are read thousands of times. */
const descriptors = new Map();
const buffer = Buffer.alloc(128);
/** @type {Set<string>} The main thread, and those that compile and collect garbage. */
const ignored = new Set([String(process.pid)]);

/**
 * @param {string} file
 * @returns {string} Its start.
 */
function peek(file) {
  const descriptor = descriptors.get(file) ?? fs.openSync(file, "r");
  descriptors.set(file, descriptor);
  return buffer.toString("latin1", 0, fs.readSync(descriptor, buffer, 0, buffer.length, 0));
}

/** @returns {string | null} How long the other threads have run, or null if one is awake. */
function sleepers() {
  let times = "";
  try {
    for (const pid of pids) {
      for (const thread of fs.readdirSync(`/proc/${pid}/task`).filter((id) => !ignored.has(id))) {
        const stat = peek(`/proc/${pid}/task/${thread}/stat`);
        if (stat.includes("(V8Worker)")) ignored.add(thread);
        else if (!stat.includes(") S ")) return null;
        else times += peek(`/proc/${pid}/task/${thread}/schedstat`);
      }
    }
  } catch {
    return null; // one has just ended
  }
  return times;
}

/** @returns {Promise<void>} Resolves once no thread has anything to do. */
async function rest() {
  const began = performance.now();
  for (let before = sleepers(); performance.now() - began < GIVE_UP_MS;) {
    for (let turn = 0; turn < 3; turn++) await new Promise(setImmediate);
    const after = sleepers();
    const working = play.call?.stalled === false || process.getActiveResourcesInfo().some((name) => PENDING.test(name));
    if (!working && after !== null && after === before) return;
    if (working || after === null) await realPause(2);
    before = working ? null : after;
  }
  throw new Error(`${play.id}: the process never came to rest`);
}

/**
 * Work that rests without a timer to wait for is more likely waiting for something unseen, so it gets a while longer.
 * @param {boolean} [refills] Whether a throttle may be waiting for its quota.
 * @returns {Promise<void>} Resolves once nothing can happen until time moves.
 */
export async function quiet(refills = false) {
  const explained = () =>
    refills || play.call || [...clock.timers].some(({ kind, due }) => /wait|backoff|model/.test(kind) || due <= Date.now() + 1);
  const patience = play.requests.length || Date.now() > play.began ? DOUBT_MS : GIVE_UP_MS; // a turn is slow to begin
  await rest();
  for (const began = performance.now(); clock.busy && !explained(); await rest()) {
    if (performance.now() - began > patience) {
      return console.error(`${play.id}: at ${Date.now() - play.began} ms the work waits for no known timer`);
    }
    await realPause(5);
  }
}

/**
 * At one instant, timers run in the order in which they were set, and a look at the queue comes last.
 * @param {boolean} refills Whether a throttle may be waiting for its quota, whose timer ticks four times a second.
 * @returns {Timer | undefined}
 */
export function dueNext(refills) {
  const looks = (/** @type {Timer} */ timer) => Number(timer.kind === "look");
  return [...clock.timers].filter(({ kind }) => refills || kind !== "refill").sort((a, b) => a.due - b.due || looks(a) - looks(b))[0];
}

/**
 * Fires a timer, after the throttles' ticks on the way to it, so that a group's minute does not drift.
 * @param {Timer | undefined} timer
 * @returns {void}
 */
export function fireAfterRefills(timer) {
  const first = () => [...clock.timers].filter(({ kind }) => kind === "refill").sort((a, b) => a.due - b.due)[0];
  for (let tick = first(); timer && tick?.due < timer.due; tick = first()) {
    setNow(Math.max(Date.now(), tick.due));
    tick.refresh().fn();
  }
  fire(timer);
}

/**
 * Lets time pass until all tracked work has ended.
 * @returns {Promise<void>}
 */
export async function runOut() {
  for (await quiet(); clock.busy; await quiet()) fire(dueNext(false));
}
