// Plays one case's script to a chat channel's requests, and pins its jitter.
import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import { clock, fire, nextTimer, settle, tracked } from "./clock.mjs";
import { OK, parseScript } from "./common.mjs";
import { FAULTS } from "./faults.mjs";

/** @import { Case, Outcome, Step, Want } from "./common.mjs" */

/**
 * One call to fetch. It counts as a request once it has met a step of the script.
 * @typedef {{ method: string, body: string, stalled: boolean, messageId?: string }} Call
 */

/**
 * @typedef {object} Timing
 * @property {Step} step
 * @property {number} startedAt
 * @property {number} endedAt
 * @property {number} backoffMs How long the attempt loop slept before it.
 * @property {number} send Which send of a reply made it, from 1. A preview has 0.
 * @typedef {Call & Timing} Exchange
 */

/** @type {(...args: unknown[]) => void} */
export const debug = process.env.RECORD_DEBUG ? (...args) => console.error(" ", play ? Date.now() - play.began : "", ...args) : () => {};

/**
 * @param {string} name
 * @returns {boolean}
 */
const canServe = (name) => name in FAULTS || /^(ok|restart|parse-error|timeout|fetch-failed|[45]\d\d)$/.test(name);

class Play {
  began = Date.now();
  /** @type {Exchange[]} */
  requests = [];
  /** @type {{ from: number, to: number }[]} */
  outages = [];
  /** @type {(Call & Partial<Timing>) | null} The call in flight. */
  call = null;
  send = 0;
  /** Why the recording cannot be trusted. */
  problem = "";

  /** @param {Case} c */
  constructor({ id, script, draw }) {
    this.id = id;
    this.draw = draw;
    /** @type {(Step & { ends?: number })[]} */
    this.steps = parseScript(script, canServe);
  }

  /** @returns {Step & { ends?: number }} */
  currentStep() {
    while ((this.steps[0]?.ends ?? Infinity) <= Date.now()) this.steps.shift();
    return this.steps[0] ?? OK;
  }

  /**
   * A restart waits for the send in progress, whose requests meet the steps after it.
   * @returns {Step & { ends?: number }} What the next request will meet.
   */
  nextAnswer() {
    this.steps = this.steps.filter(({ ends = Infinity }) => ends > Date.now());
    return this.steps.find(({ name }) => name !== "restart") ?? OK;
  }

  /** @returns {Step} */
  takeStep() {
    const step = this.nextAnswer();
    if (!step.lastsMs) {
      this.steps = this.steps.filter((other) => other !== step);
      return step;
    }
    if (!step.ends) {
      step.ends = Date.now() + step.lastsMs;
      if (step.name !== "ok") this.outages.push({ from: Date.now(), to: step.ends });
    }
    if (step.name !== "429" || step.options["retry-after"]) return step;
    return { ...step, options: { retry_after: String(Math.ceil((step.ends - Date.now()) / 1000)), ...step.options } };
  }

  /** @returns {Exchange} The call in flight, with the step that it meets. */
  startRequest() {
    if (!this.call) throw new Error("a request began outside a call to fetch");
    const timing = { step: this.takeStep(), startedAt: Date.now(), endedAt: NaN, backoffMs: clock.backoffMs, send: this.send };
    const request = Object.assign(this.call, timing);
    clock.backoffMs = 0;
    this.requests.push(request);
    debug(request.method, request.step.name);
    return request;
  }

  /**
   * @param {string} method
   * @param {string} body
   * @param {AbortSignal | null | undefined} signal
   * @param {() => Promise<Response>} perform
   * @returns {Promise<Response>}
   */
  async exchange(method, body, signal, perform) {
    if (this.call) this.problem = "two requests overlapped";
    this.call = { method, body, stalled: false };
    const wake = () => this.wake();
    signal?.addEventListener("abort", wake);
    try {
      return await perform();
    } finally {
      signal?.removeEventListener("abort", wake);
      this.call.endedAt = Date.now();
      this.call = null;
    }
  }

  /**
   * Notes that the stalled request is about to end.
   * @returns {void}
   */
  wake() {
    if (this.call) this.call.stalled = false;
  }

  /** @returns {Promise<void>} */
  settle() {
    return settle(() => this.call);
  }

  /** @returns {Promise<void>} Resolves when all tracked work has ended. */
  async runOut() {
    for (await this.settle(); clock.busy; await this.settle()) fire(nextTimer());
  }

  /**
   * @param {() => Promise<{ ok?: boolean } | undefined>} send
   * @returns {Promise<Want>}
   */
  async record(send) {
    const outcome = tracked(send)().then(
      (result) => (result?.ok === false ? "failed" : "delivered"),
      (error) => (debug("error:", error?.message), "failed"),
    );
    await this.runOut();
    return this.want(/** @type {Outcome} */ (await outcome));
  }

  /**
   * @param {Outcome} outcome
   * @returns {Want} The fields that every timeline has.
   */
  want(outcome) {
    const { requests } = this;
    if (this.problem || !requests.length) throw new Error(`${this.id}: ${this.problem || "no request was made"}`);
    return { requests: requests.length, waits_ms: requests.slice(1).map((r, i) => r.startedAt - requests[i].endedAt), outcome };
  }
}

/** @type {Play} The case being recorded. */
export let play;

/**
 * @param {Case} c
 * @returns {void}
 */
export function begin(c) {
  clock.timers.clear();
  clock.backoffMs = 0;
  play = new Play(c);
  debug("==", c.id, c.script);
}

// OpenClaw's draw is four random bytes divided by 2^32, or Math.random.
const { randomBytes } = crypto;
const { random } = Math;
const calledFrom = (/** @type {string} */ name) => String(new Error().stack).includes(name);
Object.assign(crypto, {
  randomBytes: (/** @type {number} */ size, /** @type {[]} */ ...rest) =>
    play && size === 4 && calledFrom("generateSecureFraction") ? { readUInt32BE: () => play.draw * 2 ** 32 } : randomBytes(size, ...rest),
});
// The throttler names its jobs with Math.random, and needs the names to differ.
Math.random = () => (play && !calledFrom("bottleneck") ? play.draw : random());
syncBuiltinESMExports();
