// Slack for delivery.mjs: the plugin's reply function and Slack's own client, on a stand-in for fetch.
// The handling of the incoming message, and with it every preview, is left out.
import { FAULTS, faultError } from "./faults.mjs";
import { debug, play } from "./play.mjs";
import { finalPayload } from "./delivery-agent.mjs";

/** @import { Channel } from "./delivery.mjs" */

const CHANNEL = "C0000000001";
let lastId = 0;

/** @returns {Response} */
function answer() {
  const request = play.startRequest();
  const { name, options } = request.step;
  if (name === "fetch-failed") throw new TypeError("fetch failed");
  if (name in FAULTS) throw new TypeError("fetch failed", { cause: faultError(name) });
  if (name === "ok") {
    request.messageId = `1700000000.${String(++lastId).padStart(6, "0")}`;
    return Response.json({ ok: true, channel: CHANNEL, ts: request.messageId });
  }
  if (!Number(name)) play.problem = `Slack has no step ${name}`;
  const hint = options["retry-after"] ?? options.retry_after; // Slack gives it in the header only
  const error = name === "429" ? "ratelimited" : "fatal_error";
  return Response.json({ ok: false, error }, { status: Number(name) || 500, headers: hint ? { "retry-after": hint } : {} });
}

/** @type {Channel} */
export const slack = {
  limit: 8000,
  wanted: { slackPlugin: {}, deliverReplies: { in: /@openclaw\/slack\// }, prepareSlackReply: {} },

  intercept() {
    const { fetch } = globalThis;
    globalThis.fetch = (url, init = {}) => {
      const [, method] = /^https:\/\/slack\.com\/api\/(.*)/.exec(String(url)) ?? [];
      return method ? play.exchange(method, String(init.body), init.signal, async () => answer()) : fetch(url, init);
    };
  },

  configure(config) {
    const cfg = structuredClone(config);
    return { ...cfg, channels: { ...cfg.channels, slack: { ...cfg.channels?.slack, botToken: `xoxb-FAKE-${++lastId}` } } };
  },

  async reply({ symbols, cfg, accountId }) {
    const reply = symbols.has("prepareSlackReply") ? (await symbols.load("prepareSlackReply"))(finalPayload()) : finalPayload();
    await (await symbols.load("deliverReplies"))({
      cfg, accountId, replies: [reply], target: `channel:${CHANNEL}`, token: cfg.channels?.slack.botToken,
      runtime: { log: debug, error: debug }, textLimit: 8000, replyToMode: "off",
    });
  },

  effect: ({ method, body, messageId }) =>
    ({ method, action: "post", id: messageId, file: false, text: new URLSearchParams(body).get("text") ?? "" }),
};
