// What the model providers of recovery.mjs say. OpenClaw classifies a failure by its text as much
// as by its status, so each body has its provider's own format and wording.
import http from "node:http";
import { BARE, USUAL, WORDINGS } from "./recovery-wordings.mjs";

/**
 * @typedef {"anthropic-messages" | "openai-responses" | "openai-chatgpt-responses" | "openai-completions" | "google-generative-ai" | "ollama"} Api
 * @typedef {[type: string, message: string, code?: string]} Wording
 */

/**
 * @param {string} model
 * @returns {Record<string, Wording>} By status, and by the step's `body` option.
 */
const anthropicErrors = (model) => ({
  400: ["invalid_request_error", "messages: text content blocks must be non-empty"],
  "400 billing": ["invalid_request_error", "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or purchase credits."],
  401: ["authentication_error", "invalid x-api-key"],
  402: ["billing_error", "There's an issue with your billing or payment information."],
  403: ["permission_error", "Your API key does not have permission to use the specified resource."],
  404: ["not_found_error", `model: ${model}`],
  429: ["rate_limit_error", "This request would exceed the rate limit for your organization of 30,000 input tokens per minute. For details, refer to: https://docs.claude.com/en/api/rate-limits. You can see the response headers for current usage. Please reduce the prompt length or the maximum tokens requested, or try again later."],
  "429 plain": ["rate_limit_error", "This request would exceed your account's rate limit. Please try again later."],
  "429 quota": ["rate_limit_error", "Number of request tokens has exceeded your daily rate limit (https://docs.anthropic.com/en/api/rate-limits); see the response headers for current usage. Please reduce the prompt length or the maximum tokens requested, or try again later."],
  500: ["api_error", "Internal server error"],
  504: ["timeout_error", "Request timed out"],
  529: ["overloaded_error", "Overloaded"],
});

/**
 * @param {string} model
 * @param {string} [hint] Seconds to name in a rate limit's text.
 * @returns {Record<string, Wording>} By status, and by the step's `body` option.
 */
const openaiErrors = (model, hint) => ({
  400: ["invalid_request_error", "Invalid 'input[0].content': empty array. Expected an array with minimum length 1, but got an empty array instead.", "empty_array"],
  "400 billing": ["invalid_request_error", "Billing hard limit has been reached", "billing_hard_limit_reached"],
  401: ["invalid_request_error", "Incorrect API key provided: fake-key. You can find your API key at https://platform.openai.com/account/api-keys.", "invalid_api_key"],
  403: ["request_forbidden", "Country, region, or territory not supported", "unsupported_country_region_territory"],
  404: ["invalid_request_error", `The model \`${model}\` does not exist or you do not have access to it.`, "model_not_found"],
  429: ["tokens", `Rate limit reached for ${model} in organization org-fake on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000.${hint ? ` Please try again in ${hint}s.` : ""} Visit https://platform.openai.com/account/rate-limits to learn more.`, "rate_limit_exceeded"],
  "429 plain": ["invalid_request_error", "Too Many Requests", "rate_limit_exceeded"],
  "429 quota": ["insufficient_quota", "You exceeded your current quota, please check your plan and billing details. For more information on this error, read the docs: https://platform.openai.com/docs/guides/error-codes/api-errors.", "insufficient_quota"],
  500: ["server_error", "The server had an error while processing your request. Sorry about that!"],
  503: ["server_error", "The engine is currently overloaded, please try again later."],
});

/**
 * @param {{ provider: string, api: Api, model: string }} target
 * @param {number} status
 * @param {string} [kind] The step's `body` option. A provider that has no such wording gives its usual one.
 * @param {string} [hint] The step's `retry_after` option.
 * @param {number} [secondsLeft] Of the outage, if the step is one.
 * @returns {{ type: string, text: string }} The content type and the body.
 */
export function errorPage({ provider, api, model }, status, kind, hint, secondsLeft) {
  const phrase = http.STATUS_CODES[status] ?? (status === 529 ? "Overloaded" : "Unknown Error");
  if (kind === "html") {
    const title = `${status} ${phrase}`;
    const text = `<html>\r\n<head><title>${title}</title></head>\r\n<body>\r\n<center><h1>${title}</h1></center>\r\n<hr><center>cloudflare</center>\r\n</body>\r\n</html>\r\n`;
    return { type: "text/html", text };
  }
  const wordings = WORDINGS[provider]?.({ model, seconds: Number(hint ?? secondsLeft ?? 30), now: Date.now() }) ?? {};
  const usual = USUAL[provider]?.[`${status} ${kind}`] ?? USUAL[provider]?.[status];
  const own = wordings[`${status} ${kind}`] ?? wordings[`${status} ${usual}`] ?? BARE[api]?.(status, phrase);
  if (own) return { type: "application/json", text: JSON.stringify(own, null, provider === "google" ? 2 : 0) };
  const anthropic = api === "anthropic-messages";
  const common = anthropic ? anthropicErrors(model) : openaiErrors(model, hint);
  const known = common[`${status} ${kind}`] ?? common[status];
  const serverType = anthropic ? "api_error" : "server_error";
  const [type, message, code = null] = known ?? [status < 500 ? "invalid_request_error" : serverType, phrase];
  const body = anthropic ? { type: "error", error: { type, message }, request_id: "req_fake" } : { error: { message, type, param: null, code } };
  return { type: "application/json", text: JSON.stringify(body) };
}
