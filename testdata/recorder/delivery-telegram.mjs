// Telegram for delivery.mjs: the real bot, from an incoming message on.
import { debug } from "./play.mjs";
import { MARK, finalPayload } from "./delivery-agent.mjs";
import { interceptTelegram, newChat, success, withTelegramToken } from "./telegram-api.mjs";

/** @import { Channel } from "./delivery.mjs" */

const BOT = { id: 1, is_bot: true, first_name: "Bot", username: "recorded_bot" };
const OPEN = { dmPolicy: "open", allowFrom: ["*"], groupPolicy: "open", groups: { "*": { requireMention: false } } };

/** @type {Channel} */
export const telegram = {
  limit: 4000,
  wanted: {
    telegramPlugin: {}, createTelegramBot: {},
    // A real model leaves its text in the transcript, which decides whether the send after a broken preview is queued.
    createCurrentTurnTranscriptFinalResolver: {
      in: /\/bot-message-[^/]*$/, wrap: () => () => async () => ({ messageId: "final", text: finalPayload().text }),
    },
  },

  intercept(dist) {
    interceptTelegram(dist, (url, init) => {
      if (url.startsWith("https://discord.com/")) return globalThis.fetch(url, init);
      const method = url.replace(/.*\//, "");
      return isScripted(method, String(init.body)) ? null : Promise.resolve(Response.json(success(method)));
    });
  },

  configure(config) {
    const cfg = withTelegramToken(config);
    const section = cfg.channels?.telegram ?? {};
    for (const holder of [section, ...Object.values(section.accounts ?? {})]) Object.assign(holder, OPEN);
    return cfg;
  },

  async reply({ symbols, cfg, accountId, shape }) {
    const group = shape?.group ?? false;
    const runtime = { log: debug, error: debug, exit() {} };
    const token = cfg.channels?.telegram.botToken;
    const bot = (await symbols.load("createTelegramBot"))({ token, accountId, config: cfg, runtime, botInfo: BOT });
    bot.botInfo = BOT;
    // Typing cues and notices are answered before the throttle, so that they do not move the reply.
    bot.api.config.use((next, method, payload, signal) => {
      const isPart = isScripted(method, method === "sendDocument" ? "" : JSON.stringify(payload));
      return isPart ? next(method, payload, signal) : Promise.resolve(success(method));
    });
    const id = Number(newChat(group));
    const from = { id: Math.abs(id) % 1_000_000, is_bot: false, first_name: "Reader" };
    const chat = group ? { id, type: "supergroup", title: "Readers" } : { id, type: "private" };
    const message = { message_id: 1, date: Math.floor(Date.now() / 1000), chat, from, text: "hello" };
    await bot.handleUpdate({ update_id: from.id, message });
    await bot.stop();
  },

  effect({ method, body, messageId }) {
    const [, caption = ""] = /name="caption"\r\n\r\n(.*)/.exec(body) ?? [];
    if (method === "sendDocument") return { method, action: "post", id: messageId, file: true, text: caption };
    const { rich_message: rich, text = JSON.stringify(rich ?? ""), message_id: target } = JSON.parse(body);
    const action = { editMessageText: "edit", deleteMessage: "delete" }[method] ?? "post";
    return { method, action, id: action === "post" ? messageId : String(target), file: false, text };
  },
};

/**
 * @param {string} method
 * @param {string} body
 * @returns {boolean}
 */
function isScripted(method, body) {
  if (/^(sendDocument|editMessageText|deleteMessage)$/.test(method) || (method.startsWith("send") && body.includes(MARK))) return true;
  if (method === "sendMessage") debug("notice:", body.slice(0, 200));
  return false;
}
