// Finds out what a release takes each of a provider's answers for. The answers go through the turn's own
// stream function, and the failed messages to the release's own classifiers.
import { FAULTS } from "./faults.mjs";
import { WORDINGS } from "./recovery-wordings.mjs";

/** @import { Symbols, Wanted } from "./symbols.mjs" */

/**
 * @typedef {object} Message What a failed call leaves in the transcript.
 * @property {string} stopReason
 * @property {string} [errorMessage]
 * @property {{ text?: string }[]} content
 * @property {{ output?: number }} [usage]
 * @property {{ type: string }[]} [diagnostics]
 * @typedef {(step: string) => unknown} Call Makes a call that meets a script's step, and gives its stream.
 */

/** @type {Record<string, Wanted>} */
export const CLASSIFIERS = {
  classifyAssistantFailoverReason: {},
  buildAssistantFailoverSignal: {},
  resolveShortWindowRateLimitRetry: {},
  classifyRateLimitWindow: {},
  hasLongWindowRateLimitEvidence: {},
  isRetryableAssistantError: {},
};

const STATUSES = "400 400:body=billing 401 402 403 404 408 409 422 429 429:body=plain 429:body=quota 500 501 502 503 504 520 529".split(" ");
const IN_STREAM = ["ECONNRESET", "socket-closed", "eof"];
const EARLY = ["502:body=html", "503:body=html", "fetch-failed", ...Object.keys(FAULTS).filter((name) => !/_CONNECT_|_SOCKET/.test(name))];
// These are configured as custom providers, so only their own wordings can differ from "custom".
const ONLY_WORDINGS = ["deepseek", "zai", "moonshot"];

/**
 * @param {Call} call
 * @param {string} step
 * @returns {Promise<Message>}
 */
async function failure(call, step) {
  const once = /^\d/.test(step) ? `${step}:x-should-retry=false` : step; // or an SDK would repeat it, to no purpose
  const stream = /** @type {AsyncIterable<unknown> & { result: () => Promise<Message> }} */ (await call(once));
  await Array.fromAsync(stream);
  return stream.result();
}

/**
 * @param {Symbols} symbols
 * @returns {Promise<(message: Message) => { spent: boolean, hintMs?: number }>} Says whether a rate limit is never retried, and its hint.
 */
async function limitReader(symbols) {
  /** @type {(name: string) => Promise<(from: unknown) => any>} */
  const load = (name) => symbols.load(name);
  if (symbols.has("hasLongWindowRateLimitEvidence")) {
    const [isLong, signalOf] = [await load("hasLongWindowRateLimitEvidence"), await load("buildAssistantFailoverSignal")];
    return (message) => ({ spent: isLong(message.errorMessage), hintMs: signalOf(message).retryAfterMs });
  }
  const windowOf = await symbols.load("classifyRateLimitWindow", "resolveShortWindowRateLimitRetry");
  return ({ errorMessage }) => {
    const window = /** @type {(text?: string) => { kind?: string, retryAfterSeconds?: number } | null} */ (windowOf)(errorMessage);
    return { spent: !window || (window.kind ?? "short") !== "short", hintMs: window?.retryAfterSeconds && window.retryAfterSeconds * 1000 };
  };
}

/**
 * @param {Symbols} symbols
 * @param {{ provider: string, api: string }} model
 * @param {Call} call
 * @returns {Promise<object>} The provider's row of the table: for each phase, the answers by what they are taken for.
 */
export async function survey(symbols, { provider, api }, call) {
  /** @type {(message: Message) => string | null} */
  const classOf = await symbols.load("classifyAssistantFailoverReason");
  /** @type {(message: Message) => boolean} */
  const isRetryable = symbols.has("isRetryableAssistantError") ? await symbols.load("isRetryableAssistantError") : () => false;
  const readLimit = await limitReader(symbols);

  /** @type {(step: string) => Promise<string>} */
  const reading = async (step) => {
    const message = await failure(call, step);
    if (message.stopReason !== "error") return "answer";
    const words = [classOf(message) ?? "unknown"];
    if (words[0] === "rate_limit") {
      if (readLimit(message).spent) words.push("spent");
      if (readLimit(await failure(call, `${step}:retry_after=23`)).hintMs === 23_000) words.push("names-wait");
    }
    if (words[0] === "unknown" && (message.content.some(({ text }) => text) || message.usage?.output)) words.push("begun");
    if (isRetryable(message) && message.diagnostics?.some(({ type }) => type === "provider_transport_failure")) words.push("transport");
    return words.join(" ");
  };

  const own = Object.keys(WORDINGS[provider]?.({ model: "", seconds: 0, now: 0 }) ?? {}).map((key) => key.replace(" ", ":body="));
  const isWhole = !ONLY_WORDINGS.includes(provider);
  /** @type {(steps: string[], option: string) => Promise<Record<string, string>>} */
  const phase = async (steps, option) => {
    /** @type {Record<string, string>} */
    const answers = {};
    for (const step of new Set(steps)) {
      const taken = await reading(step + option);
      answers[taken] = `${answers[taken] ?? ""} ${step}`.trim();
    }
    return answers;
  };
  const early = await phase(isWhole ? [...STATUSES, ...own, ...EARLY] : own, "");
  const text = await phase(isWhole ? [...STATUSES, ...own, ...IN_STREAM] : own, ":after=text");
  // Whether there was text can only matter to an answer that has no class.
  const classless = Object.entries(text).flatMap(([taken, steps]) => (/^(unknown|answer)/.test(taken) ? steps.split(" ") : []));

  // Two pairs of headers tell the ways of reading them apart.
  const hint = async (/** @type {string} */ headers) => readLimit(await failure(call, `429:body=plain:${headers}`)).hintMs;
  const hints = [await hint("retry-after=7:retry-after-ms=2500"), await hint("retry-after=2:retry-after-ms=7500")].join(" ");
  return {
    api,
    hints: { " ": "none", "3000 8000": "first", "7000 8000": "largest-whole", "7000 7500": "largest" }[hints] ?? hints,
    early,
    text,
    start: await phase(classless, ":after=start"),
  };
}
