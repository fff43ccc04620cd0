// WhatsApp for delivery.mjs: the queued send that the plugin asks for a final text, and the plugin's
// code from there down to its socket. The socket and the owner of the connection are stand-ins.
//
// WhatsApp has no HTTP requests, so the steps mean:
//   ECONNREFUSED   there is no connection; a send that finds none counts as a request
//   socket-closed  the socket closes under the message, and a new one is there at once
//   timeout        the socket never answers
//   429, 500       the server refuses the message
import { Timer } from "./clock.mjs";
import { debug, play } from "./play.mjs";
import { finalPayload } from "./delivery-agent.mjs";

/** @import { Channel } from "./delivery.mjs" */

const READER = "+15550100002";
const QUERY_LIMIT_MS = 60_000; // the plugin's default
/** @type {Record<string, [message: string, statusCode: number]>} As the socket's library reports them. */
const ERRORS = {
  "ECONNREFUSED": ["Connection Closed", 428], "socket-closed": ["Connection Closed", 428],
  429: ["rate-overlimit", 429], 500: ["internal-server-error", 500],
};

let lastId = 0;
/** @type {object | undefined} */
let listener;

const socket = {
  user: { id: "15550100001@s.whatsapp.net" },
  async sendPresenceUpdate() {},
  sendMessage: (/** @type {string} */ remoteJid, /** @type {{ text: string }} */ { text }) => new Promise((resolve, reject) => {
    void play.exchange("sendMessage", text, null, async () => {
      const request = play.startRequest();
      const { name } = request.step;
      if (name === "timeout") {
        request.stalled = true;
        await new Promise((done) => new Timer("deadline", () => done(play.wake()), QUERY_LIMIT_MS));
      } else if (name === "ok") {
        request.messageId = `MESSAGE${++lastId}`;
        resolve({ key: { id: request.messageId, remoteJid, fromMe: true } });
      } else {
        if (!ERRORS[name]) play.problem = `WhatsApp has no step ${name}`;
        const [message, statusCode] = ERRORS[name] ?? [];
        reject(Object.assign(new Error(message), { isBoom: true, output: { statusCode, payload: { statusCode, message } } }));
      }
      return new Response();
    });
  }),
};

const controller = {
  getActiveListener() {
    if (play.nextAnswer().name !== "ECONNREFUSED") return listener;
    play.call = { method: "connection", body: "", stalled: false };
    play.startRequest().endedAt = Date.now();
    play.call = null;
    return null;
  },
};

/** @type {Channel} */
export const whatsapp = {
  limit: 4000,
  wanted: {
    whatsappPlugin: {}, createWhatsAppAttachedSocketSession: {}, createWebSendApi: {},
    getWhatsAppConnectionController: { wrap: () => () => controller },
    deliverInboundReplyWithMessageSendContextCore: {},
  },

  intercept() {},

  configure: (config) =>
    ({ ...structuredClone(config), channels: { whatsapp: { ...config.channels?.whatsapp, dmPolicy: "open", allowFrom: ["*"] } } }),

  async reply({ symbols, cfg, accountId }) {
    const session = await (await symbols.load("createWhatsAppAttachedSocketSession"))({
      sock: socket, socketRef: { get current() { return socket; }, set current(_) {} }, accountId, authDir: process.cwd(),
      shouldRetryDisconnect: () => true, socketTiming: { defaultQueryTimeoutMs: QUERY_LIMIT_MS }, logVerbose: debug,
    });
    const api = (await symbols.load("createWebSendApi"))({ sock: session.socketOperations, defaultAccountId: accountId });
    listener = { ...api, assertSendReady: session.assertSendReady };
    const result = await (await symbols.load("deliverInboundReplyWithMessageSendContextCore"))({
      cfg, accountId, channel: "whatsapp", agentId: "main", to: READER, info: { kind: "final" }, payload: finalPayload(),
      ctxPayload: { ChatType: "direct", From: READER }, formatting: { textLimit: 4000, chunkMode: "length" },
    });
    debug("reply:", result.status, result.reason ?? result.error?.message ?? "");
  },

  effect: ({ method, body, messageId }) => ({ method, action: "post", id: messageId, file: false, text: body }),
};
