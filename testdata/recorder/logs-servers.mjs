// Telegram, Anthropic and OpenAI on loopback, failing on cue, for logs.mjs.
import http from "node:http";

/**
 * One incoming chat message, and what its requests meet.
 * @typedef {object} Turn
 * @property {string} [agent] "gpt" has OpenAI alone, and "duo" Anthropic and then OpenAI. By default Anthropic alone.
 *   Any other has a provider of that name to itself, so that its cooldowns touch no other turn. It speaks Anthropic's protocol.
 * @property {string[]} [anthropic] The answers to successive requests. When they run out, requests succeed.
 * @property {string[]} [openai]
 * @property {string[]} [telegram]
 * @property {string} [side] The answer to background calls made beside the turn.
 * @property {number} [down] Seconds for which Telegram refuses connections, from the moment the model answers.
 * @property {boolean} [group] It comes from a group.
 * @property {number} [after] Seconds between the turn before and this one.
 */

/** @typedef {{ at: number, channel: string, answer: string, notice?: boolean }} Request */
/** @typedef {Turn & { chat: number, requests: Request[] }} LiveTurn */
/** @typedef {{ model?: string, offset?: number, chat_id?: string | number, text?: string }} Body */
/** @typedef {(response: http.ServerResponse, url: string, body: Body, raw: string) => void} Handler */

export const PORTS = { telegram: 9001, anthropic: 9004, openai: 9005, closed: 9006 };
export const MODELS = { anthropic: "claude-sonnet-4-6", openai: "gpt-5.4" };

/** @type {Record<string, [type: string, message: string]>} */
const MODEL_ERRORS = {
  401: ["authentication_error", "invalid x-api-key"],
  429: ["rate_limit_error", "This request would exceed the rate limit for your organization of 50 requests per minute."],
  500: ["server_error", "The server had an error while processing your request. Sorry about that!"],
  503: ["server_error", "The engine is currently overloaded, please try again later."],
  529: ["overloaded_error", "Overloaded"],
  "400": ["invalid_request_error", "messages.1.content.0: unexpected block"],
  "400:body=billing": ["invalid_request_error", "Your credit balance is too low to access the API."],
  "400:body=overflow": ["invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum"],
  "401:body=expired": ["authentication_error", "OAuth token has expired."],
  "429:body=usage": ["rate_limit_error", "You have reached your weekly usage limit. It resets in 2 days."],
  "400:body=pretty": ["INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."],
  "429:body=quota": ["insufficient_quota", "You exceeded your current quota, please check your plan and billing details."],
  "413": ["request_too_large", "Request exceeds the maximum allowed number of bytes."],
  "402": ["payment_required", "Insufficient Balance"],
  "403": ["permission_error", "This key may not use that resource."],
  "404": ["not_found_error", "model: claude-sonnet-4-6"],
};

/** @type {Record<string, string>} */
const TELEGRAM_ERRORS = {
  "parse-error": "Bad Request: can't parse entities: Unsupported start tag \"x\" at byte offset 12",
  400: "Bad Request: chat not found",
  401: "Unauthorized",
  403: "Forbidden: bot was blocked by the user",
  409: "Conflict: terminated by other getUpdates request",
  "409:body=webhook": "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first",
  429: "Too Many Requests",
  502: "Bad Gateway",
};

/**
 * @param {number} port
 * @param {Handler} handle
 * @returns {http.Server}
 */
function serve(port, handle) {
  const server = http.createServer((request, response) => {
    let raw = "";
    request.on("data", (part) => (raw += part));
    request.on("end", () => handle(response, request.url ?? "", raw.startsWith("{") ? JSON.parse(raw) : {}, raw));
  });
  return server.listen(port, "127.0.0.1");
}

/**
 * @param {http.ServerResponse} response
 * @param {number} status
 * @param {object} body
 * @param {Record<string, string>} [headers]
 */
function sendJson(response, status, body, headers) {
  response.writeHead(status, { "content-type": "application/json", connection: "close", ...headers });
  response.end(JSON.stringify(body));
}

/**
 * @param {http.ServerResponse} response
 * @param {string} step
 * @returns {boolean} Whether the step was a fault that sends no answer.
 */
function breakConnection(response, step) {
  if (step === "ECONNRESET") response.socket?.resetAndDestroy();
  return step === "ECONNRESET" || step === "timeout";
}

/**
 * @param {"anthropic" | "openai"} provider
 * @param {string} text
 * @returns {Record<string, object>} The events that stream the text, by type.
 */
function answerEvents(provider, text) {
  if (provider === "anthropic") {
    const usage = { input_tokens: 1, output_tokens: 0 };
    return {
      message_start: { message: { id: "msg_1", type: "message", role: "assistant", model: MODELS.anthropic, content: [], usage } },
      content_block_start: { index: 0, content_block: { type: "text", text: "" } },
      content_block_delta: { index: 0, delta: { type: "text_delta", text } },
      content_block_stop: { index: 0 },
      message_delta: { delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
      message_stop: {},
    };
  }
  const part = { type: "output_text", text, annotations: [] };
  const item = { type: "message", id: "msg_1", role: "assistant", status: "completed", content: [part] };
  const place = { item_id: "msg_1", output_index: 0, content_index: 0 };
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  return {
    "response.created": { response: { id: "resp_1", status: "in_progress", output: [] } },
    "response.output_item.added": { output_index: 0, item: { ...item, status: "in_progress", content: [] } },
    "response.content_part.added": { ...place, part: { ...part, text: "" } },
    "response.output_text.delta": { ...place, delta: text },
    "response.output_item.done": { output_index: 0, item },
    "response.completed": { response: { id: "resp_1", status: "completed", output: [item], usage } },
  };
}

/**
 * @param {"anthropic" | "openai"} provider
 * @param {LiveTurn[]} turns
 * @param {(turn: LiveTurn) => void} onAnswer Called just before a turn gets its answer.
 */
export function serveModel(provider, turns, onAnswer) {
  serve(PORTS[provider], (response, _url, body, raw) => {
    const asking = turns.findLast((t) => raw.includes(`QUESTION-${t.chat}`));
    const turn = body.model === MODELS[provider] ? asking : undefined; // other models work in the background
    const step = (turn ? turn[provider]?.shift() : asking?.side) ?? "ok";
    turn?.requests.push({ at: Date.now(), channel: provider, answer: step });
    if (breakConnection(response, step)) return;
    if (step === "502:body=html") {
      response.writeHead(502, { "content-type": "text/html", connection: "close" });
      return void response.end("<html>\n<head><title>502 Bad Gateway</title></head>\n<body>\n<h1>502 Bad Gateway</h1>\n</body>\n</html>\n");
    }
    if (/^\d/.test(step)) {
      const [status, hint] = step.split(":retry-after=");
      const [type, message] = MODEL_ERRORS[status];
      const error = provider === "openai"
        ? { error: { message, type, param: null, code: null } }
        : { type: "error", error: { type, message }, request_id: "req_011mock" };
      if (step === "400:body=pretty") return void response.writeHead(400, { connection: "close" }).end(JSON.stringify(error, null, 2));
      return sendJson(response, parseInt(status), error, hint ? { "retry-after": hint } : {});
    }
    if (turn) onAnswer(turn);
    const text = turn ? `ANSWER-${turn.chat} is **private**, and long enough to be shown as a preview.` : "A title";
    const events = Object.entries(answerEvents(provider, { empty: "", silent: "NO_REPLY" }[step] ?? text))
      .map(([type, event]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...event })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream", connection: step === "cut" ? "keep-alive" : "close" });
    if (step !== "cut") return void response.end(events.join(""));
    response.write(events.slice(0, 3).join(""));
    setTimeout(() => response.socket?.destroy(), 1000);
  });
}

/** A Bot API server. Only a model's answer meets the script: notices are always accepted. */
export class Telegram {
  polls = 0;
  /** The answer to polls. A 401 is also the answer to everything else. */
  pollAnswer = "ok";
  /** @type {{ update_id: number, message: object }[]} */
  #updates = [];
  #lastId = 100;
  #endPoll = () => {};
  #turns;
  #server;

  /** @param {LiveTurn[]} turns */
  constructor(turns) {
    this.#turns = turns;
    this.#server = serve(PORTS.telegram, (response, url, body, raw) => this.#answer(response, url, body, raw));
  }

  /** @param {number} chat Writes to the bot from this chat. */
  ask(chat) {
    const id = ++this.#lastId;
    const from = { id: chat, is_bot: false, first_name: "Demo", username: "demo_user" };
    this.#updates.push({ update_id: id, message: { ...this.#message(id, chat, `QUESTION-${chat} is private`), from } });
    this.#endPoll();
  }

  close() {
    this.#server.close();
    this.#endPoll();
    setTimeout(() => this.#server.closeAllConnections(), 10); // the client may hold one that it has not used yet
  }

  open() {
    if (!this.#server.listening) this.#server.listen(PORTS.telegram, "127.0.0.1");
  }

  /**
   * @param {number} id
   * @param {number} chat
   * @param {string} [text]
   */
  #message(id, chat, text) {
    return { message_id: id, date: Math.floor(Date.now() / 1000), chat: { id: chat, type: chat < 0 ? "supergroup" : "private" }, text };
  }

  /** @type {Handler} */
  #answer(response, url, body, raw) {
    const method = url.split("?")[0].split("/").at(-1) ?? "";
    const succeed = (/** @type {object | boolean} */ result) => sendJson(response, 200, { ok: true, result });
    const refuse = (/** @type {string} */ step) => {
      const [name, hint] = step.split(":retry_after=");
      const status = name === "parse-error" ? 400 : parseInt(name);
      const wait = hint && { description: `${TELEGRAM_ERRORS[name]}: retry after ${hint}`, parameters: { retry_after: Number(hint) } };
      sendJson(response, status, { ok: false, error_code: status, description: TELEGRAM_ERRORS[name], ...wait });
    };
    if (this.pollAnswer === "401" || (this.pollAnswer !== "ok" && method === "getUpdates")) {
      return void (breakConnection(response, this.pollAnswer) || refuse(this.pollAnswer));
    }
    if (method === "getUpdates") {
      const due = () => this.#updates.filter((update) => update.update_id >= (body.offset ?? 0));
      this.polls++;
      this.#endPoll = () => void (response.headersSent || succeed(due()));
      setTimeout(this.#endPoll, due().length ? 0 : 4000); // Telegram holds an idle poll for 30 s
      return;
    }
    if (method === "getMe") return succeed({ id: 100009001, is_bot: true, first_name: "Bot", username: "default_demo_bot" });
    if (method === "getWebhookInfo") return succeed({ url: "", pending_update_count: 0 });
    if (!["sendMessage", "editMessageText", "sendRichMessage"].includes(method)) return succeed(true);

    const chat = Number(body.chat_id);
    const turn = this.#turns.find((t) => t.chat === chat);
    const notice = !raw.includes("ANSWER");
    const step = (notice ? undefined : turn?.telegram?.shift()) ?? "ok";
    turn?.requests.push({ at: Date.now(), channel: "telegram", answer: step, notice });
    if (breakConnection(response, step)) return;
    if (step === "ok") return succeed(this.#message(++this.#lastId, chat, body.text));
    refuse(step);
  }
}
