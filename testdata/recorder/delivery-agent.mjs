// Stands in for the model whose reply delivery.mjs follows. Its text is a run of numbered words, so
// that any message shows which part of the reply it holds.
//
// OpenClaw's code between the channel and the model is slow to run, so it is skipped, except where it
// bears on the reply: it makes the blocks of block streaming, and from 2026.8.1 on it notes that a
// previewed reply was dispatched. WHOLE_TURN=1 runs it always, to check that the results are the same.
import { Timer } from "./clock.mjs";
import { play } from "./play.mjs";

/** @import { Config } from "./common.mjs" */
/** @import { Wanted } from "./symbols.mjs" */

/**
 * @typedef {object} Shape
 * @property {number} chunks How many messages the text fills, at the channel's limit.
 * @property {number} streams_ms From the model's first piece to its last.
 * @property {boolean} media Whether a file goes with it.
 * @property {boolean} group
 */

/**
 * @typedef {object} Listener
 * @property {(payload: object) => Promise<void> | void} [onPartialReply]
 * @property {(payload: object) => Promise<void> | void} [onBlockReply] Is there only with block streaming.
 * @property {{ maxChars: number }} [blockReplyChunking]
 * @typedef {{ sendFinalReply(payload: object): boolean, getQueuedCounts(): object }} Dispatcher
 * @typedef {(params: { cfg: Config, dispatcher: Dispatcher, replyOptions?: Listener }, ...rest: unknown[]) => Promise<object>} Dispatch
 * @typedef {{ waitForInFlight(): Promise<void> }} PreviewLoop
 */

/** @type {Shape} What a case that names no shape has. */
export const SHORT = { chunks: 1, streams_ms: 0, media: false, group: false };

export const AGENT_CONFIG = {
  messages: { inbound: { debounceMs: 0 } },
  plugins: { allow: ["telegram", "discord", "slack", "whatsapp"], slots: { memory: "none" } },
  agents: { defaults: { skipBootstrap: true, skills: [], model: { primary: "anthropic/claude-sonnet-4-5" } } },
};

/** What only the reply's words hold. */
export const MARK = "kiwi";
export const FILE = "report.pdf";
const PIECE_MS = 250;
const FIRST_PIECE_WORDS = 5; // long enough for a preview
const SHORT_WORDS = 80; // short enough for a caption
const WORD_LENGTH = 9; // with its space

export const agent = { words: 0, streamsMs: 0, /** @type {string | undefined} */ mediaUrl: undefined, runs: 0 };

/**
 * @param {Shape} shape
 * @param {number} limit The characters in a full message. A long reply's last is half full.
 * @param {string} file
 * @returns {void}
 */
export function prepare({ chunks, streams_ms: streamsMs, media }, limit, file) {
  const words = chunks === 1 ? SHORT_WORDS : Math.floor(((chunks - 0.5) * limit) / WORD_LENGTH);
  Object.assign(agent, { words, streamsMs, mediaUrl: media ? file : undefined, runs: 0 });
}

const firstWords = (/** @type {number} */ count) =>
  Array.from({ length: count }, (_, i) => MARK + String(i + 1).padStart(4, "0")).join(" ");

/**
 * @param {string} text
 * @returns {number[]} The reply's words in it.
 */
export const wordsIn = (text) => [...text.matchAll(new RegExp(`${MARK}(\\d{4})`, "g"))].map(([, number]) => Number(number));

/** @returns {{ text: string, mediaUrl?: string }} */
export const finalPayload = () => ({ text: firstWords(agent.words), ...(agent.mediaUrl && { mediaUrl: agent.mediaUrl }) });

const pause = (/** @type {number} */ ms) => new Promise((done) => new Timer("model", () => done(null), ms));

/**
 * @param {string} text
 * @param {number} [limit]
 * @returns {string[]} The text, cut between words.
 */
const blocksOf = (text, limit = text.length) => text.match(new RegExp(`\\S.{0,${limit - 1}}(?= |$)`, "g")) ?? [];

const { WHOLE_TURN } = process.env;
let notesDispatch = false;
/** @type {PreviewLoop[]} */
const loops = [];

/**
 * Like a real model, it does not wait for the previews. It ends its turn at the instant of its last
 * piece, after whatever that piece sets off at once. Only after a short text in one piece does it
 * wait, until the preview has had its answer.
 * @param {Listener} listener
 * @returns {Promise<object>}
 */
async function runAgent(listener) {
  agent.runs += 1;
  if (Date.now() !== play.began) play.problem = `the turn began ${Date.now() - play.began} ms late`;
  const pieces = Math.ceil(agent.streamsMs / PIECE_MS);
  for (let piece = 0; piece <= pieces; piece++) {
    if (piece) await pause(PIECE_MS);
    const share = pieces ? piece / pieces : 1;
    void listener.onPartialReply?.({ text: firstWords(FIRST_PIECE_WORDS + Math.floor((agent.words - FIRST_PIECE_WORDS) * share)) });
  }
  await pause(0);
  const previews = loops.splice(0);
  if (!pieces && agent.words === SHORT_WORDS) await Promise.allSettled(previews.map((loop) => loop.waitForInFlight()));
  const payload = finalPayload();
  // As real gateways do (delivery-gateway.mjs): 2026.7.1 gives the whole text as one block, and 2026.9.6 cuts it up.
  const limit = notesDispatch ? listener.blockReplyChunking?.maxChars : undefined;
  for (const text of blocksOf(payload.text, limit)) await listener.onBlockReply?.({ text });
  return { payloads: [payload], meta: { durationMs: 1, finalAssistantVisibleText: payload.text, stopReason: "stop" } };
}

/**
 * @param {Dispatch} real
 * @returns {Dispatch}
 */
const shortcut = (real) => async (params, ...rest) => {
  const config = JSON.stringify([params.cfg.channels, params.cfg.agents]);
  const hasBlocks = /"block":\{|blockStreaming/.test(config);
  if (WHOLE_TURN || hasBlocks || (notesDispatch && (agent.mediaUrl || /"(partial|block)"/.test(config)))) return real(params, ...rest);
  await runAgent({ onPartialReply: params.replyOptions?.onPartialReply });
  return { queuedFinal: params.dispatcher.sendFinalReply(finalPayload()), counts: params.dispatcher.getQueuedCounts() };
};

/**
 * @param {(params: object) => PreviewLoop} create
 * @returns {typeof create}
 */
const watched = (create) => (params) => {
  const loop = create(params);
  loops.push(loop);
  return loop;
};

/**
 * @param {unknown} custody
 * @returns {unknown} The same. That a release has it is what counts.
 */
function noticed(custody) {
  notesDispatch = true;
  return custody;
}

/** @type {Record<string, Wanted>} */
export const AGENT = {
  dispatchReplyFromConfig: { wrap: shortcut },
  dispatchReplyFromConfigWithQueuePolicy: { wrap: shortcut },
  runEmbeddedAgent: { wrap: () => runAgent },
  runEmbeddedPiAgent: { wrap: () => runAgent },
  createDraftStreamLoop: { wrap: watched },
  createDirectPendingFinalCustody: { wrap: noticed },
};
