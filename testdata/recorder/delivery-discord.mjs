// Discord for delivery.mjs: the plugin's own handling of an incoming message, without its socket.
import { CHANNEL, discordFetch, enforcedNonce, withDiscordToken } from "./discord-api.mjs";
import { debug, play } from "./play.mjs";
import { MARK, finalPayload } from "./delivery-agent.mjs";

/** @import { Channel } from "./delivery.mjs" */

const BOT = "100000000000000010";
const GUILD = "100000000000000020";
const METHODS = { POST: ["createMessage", "post"], PATCH: ["editMessage", "edit"], DELETE: ["deleteMessage", "delete"] };

let lastId = 300000000000000000n;
let inGuild = false;
/** @type {string[]} The message that each scripted request names, in order. */
let targets = [];

/** @type {Channel} */
export const discord = {
  limit: 2000,
  wanted: {
    discordPlugin: {}, deliverDiscordReply: {}, preflightDiscordMessage: {}, processDiscordMessage: {}, mapGatewayDispatchData: {},
    Client: { in: /discord/ }, createNoopThreadBindingManager: {},
  },

  intercept() {
    const { fetch } = globalThis;
    globalThis.fetch = async (url, init = {}) => {
      if (!String(url).startsWith("https://discord.com/")) return fetch(url, init);
      const { method = "GET", body } = init;
      const [, id] = /\/channels\/(\d+)/.exec(String(url)) ?? [];
      if (method === "GET") return Response.json(inGuild ? { id, type: 0, guild_id: GUILD, name: "readers" } : { id, type: 1 });
      const [changes, target] = /\/messages(?:\/(\d+))?$/.exec(String(url)) ?? [];
      if (!changes) return new Response(null, { status: 204 }); // typing and reactions
      if (!target && !(body instanceof FormData) && !String(body).includes(MARK)) {
        debug("notice:", String(body).slice(0, 200));
        return Response.json({ id: String(++lastId), channel_id: id });
      }
      targets[play.requests.length] = target;
      return discordFetch(url, init);
    };
  },

  configure(config) {
    const cfg = withDiscordToken(config);
    Object.assign(cfg.channels?.discord ?? {}, { dmPolicy: "open", allowFrom: ["*"], groupPolicy: "open" });
    return cfg;
  },

  async reply({ symbols, cfg, accountId, shape }) {
    const group = shape?.group ?? false;
    inGuild = group;
    targets = [];
    const discordConfig = cfg.channels?.discord;
    const token = discordConfig?.token;
    // The handling of an incoming message adds nothing to a short text, and older releases do it in other ways.
    if (!shape && !discordConfig?.streaming) {
      const reply = { replies: [finalPayload()], kind: "final", target: `channel:${CHANNEL}`, textLimit: 2000 };
      return (await symbols.load("deliverDiscordReply"))({ cfg, accountId, token, ...reply });
    }
    const client = new (await symbols.load("Client"))({ clientId: BOT, token, baseUrl: "http://127.0.0.1" }, {});
    const bot = { id: BOT, username: "bot", bot: true };
    const data = (await symbols.load("mapGatewayDispatchData"))(client, "MESSAGE_CREATE", {
      id: String(++lastId), type: 0, channel_id: String(++lastId), ...(group && { guild_id: GUILD, member: { roles: [] } }),
      author: { id: String(++lastId), username: "reader", discriminator: "0" }, timestamp: new Date(Date.now()).toISOString(),
      content: `<@${BOT}> hello`, mentions: [bot], mention_roles: [], mention_everyone: false, attachments: [], embeds: [],
    });
    const context = await (await symbols.load("preflightDiscordMessage"))({
      cfg, discordConfig, accountId, token, client, data, botUserId: BOT, runtime: { log: debug, error: debug, exit() {} },
      guildHistories: new Map(), historyLimit: 0, mediaMaxBytes: 10_000_000, textLimit: 2000, replyToMode: "off",
      dmEnabled: true, dmPolicy: "open", allowFrom: ["*"], groupDmEnabled: false, groupPolicy: "open", ackReactionScope: "group-mentions",
      threadBindings: (await symbols.load("createNoopThreadBindingManager"))(accountId),
    });
    if (!context) throw new Error("the plugin turned the incoming message away");
    return (await symbols.load("processDiscordMessage"))(context);
  },

  effect(request, index) {
    const [method, action] = METHODS[request.method];
    const [json = "{}"] = /^\{.*\}(?=\r?$)/m.exec(request.body) ?? []; // older releases write the multipart body themselves
    const { content = "", attachments = [] } = JSON.parse(json);
    const id = targets[index] ?? request.messageId;
    return { method, action, id, file: attachments.length > 0, text: content, nonce: enforcedNonce(request) };
  },
};
