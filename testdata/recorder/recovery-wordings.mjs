// Error bodies that belong to one provider, by status and by the step's `body` option. Each message
// was checked against errors that the provider's users have published; none was captured here.

/**
 * @typedef {{ model: string, seconds: number, now: number }} Facts `seconds` is how long until the limit resets.
 * @typedef {(facts: Facts) => Record<string, object>} Wordings
 */

/** @type {(type: string, message: string) => object} */
const typed = (type, message) => ({ type: "error", error: { type, message }, request_id: "req_fake" });
/** @type {(message: string, fields: object) => object} */
const plain = (message, fields) => ({ error: { message, ...fields } });
/** @type {(code: number, status: string, message: string, details?: object[]) => object} */
const rpc = (code, status, message, details) => ({ error: { code, message, status, details } });

/** @type {(facts: Facts, quotaId: string, limit: number) => object} */
function googleQuota({ model, seconds }, quotaId, limit) {
  const quotaMetric = "generativelanguage.googleapis.com/generate_content_free_tier_requests";
  const docs = "https://ai.google.dev/gemini-api/docs/rate-limits";
  const message = `You exceeded your current quota, please check your plan and billing details. For more information on this error, head to: ${docs}. To monitor your current usage, head to: https://ai.dev/rate-limit. \n* Quota exceeded for metric: ${quotaMetric}, limit: ${limit}, model: ${model}\nPlease retry in ${seconds}s.`;
  return rpc(429, "RESOURCE_EXHAUSTED", message, [
    { "@type": "type.googleapis.com/google.rpc.Help", links: [{ description: "Learn more about Gemini API quotas", url: docs }] },
    { "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations: [{ quotaMetric, quotaId, quotaDimensions: { location: "global", model }, quotaValue: String(limit) }] },
    { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: `${seconds}s` },
  ]);
}

/**
 * What a status says on the two APIs that have a format of their own, unless the provider has a usual wording for it.
 * @type {Record<string, (status: number, phrase: string) => object>}
 */
export const BARE = {
  "google-generative-ai": (status, phrase) => rpc(status, RPC_STATUS[status] ?? "UNKNOWN", phrase),
  ollama: (_status, phrase) => ({ error: phrase.toLowerCase() }),
};

/** @type {Record<number, string>} */
const RPC_STATUS = { 400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED", 409: "ABORTED", 501: "UNIMPLEMENTED" };

/**
 * The wording that a status has by itself, or with a `body` that is common to all providers.
 * @type {Record<string, Record<string, string>>}
 */
export const USUAL = {
  google: { 404: "model", 429: "rate", "429 quota": "daily", 500: "internal", 503: "busy", 504: "deadline" },
  ollama: { 401: "key", 404: "model", "429 quota": "usage", 500: "internal", 503: "busy" },
};

/** @type {Record<string, Wordings>} */
export const WORDINGS = {
  anthropic: () => ({
    "400 extra": typed("invalid_request_error", "You're out of extra usage. Add more at claude.ai/settings/usage and keep going."),
    "400 spend": typed("invalid_request_error", "You have reached your specified API usage limits. You will regain access on 2027-01-01 at 00:00 UTC."),
    "401 expired": typed("authentication_error", "OAuth token has expired. Please obtain a new token or refresh your existing token."),
    "403 org": typed("permission_error", "OAuth authentication is currently not allowed for this organization."),
    "429 extra": typed("rate_limit_error", "Extra usage is required for long context requests."),
  }),
  openai: ({ model, seconds, now }) => ({
    "400 plan": { detail: `The '${model}' model is not supported when using Codex with a ChatGPT account.` },
    "401 expired": { error: { message: "Provided authentication token is expired. Please try signing in again.", type: null, code: "token_expired", param: null }, status: 401 },
    "429 usage": plain("The usage limit has been reached", { type: "usage_limit_reached", plan_type: "plus", resets_at: Math.ceil(now / 1000) + seconds, resets_in_seconds: seconds }),
    "503 busy": plain("Our servers are currently overloaded. Please try again later.", { type: "service_unavailable_error", param: null, code: "server_is_overloaded" }),
  }),
  openrouter: ({ model }) => ({
    "400 upstream": plain("Provider returned error", { code: 400, metadata: { raw: '{"error":{"message":"Bad request"}}', provider_name: "Example" } }),
    "401 key": plain("User not found.", { code: 401 }),
    "402 credits": plain("Insufficient credits. Add more using https://openrouter.ai/settings/credits", { code: 402 }),
    "402 afford": plain("This request requires more credits, or fewer max_tokens. You requested up to 32000 tokens, but can only afford 1200. To increase, visit https://openrouter.ai/settings/credits and upgrade to a paid account", { code: 402 }),
    "403 spend": plain("Key limit exceeded (total limit). Manage it using https://openrouter.ai/settings/keys", { code: 403 }),
    "404 model": plain(`No endpoints found for ${model}.`, { code: 404 }),
    "429 rate": plain("Rate limit exceeded: free-models-per-min. ", { code: 429 }),
    "429 daily": plain("Rate limit exceeded: free-models-per-day. Add 10 credits to unlock 1000 free model requests per day", { code: 429 }),
    "429 upstream": plain("Provider returned error", { code: 429, metadata: { raw: `${model} is temporarily rate-limited upstream. Please retry shortly, or add your own key to accumulate your rate limits: https://openrouter.ai/settings/integrations`, provider_name: "Example" } }),
    "502 upstream": plain("Provider returned error", { code: 502, metadata: { raw: "error code: 502", provider_name: "Example" } }),
  }),
  google: (facts) => ({
    "400 key": rpc(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key.", [{ "@type": "type.googleapis.com/google.rpc.ErrorInfo", reason: "API_KEY_INVALID", domain: "googleapis.com" }]),
    "400 region": rpc(400, "FAILED_PRECONDITION", "User location is not supported for the API use."),
    "404 model": rpc(404, "NOT_FOUND", `models/${facts.model} is not found for API version v1beta, or is not supported for generateContent. Call ListModels to see the list of available models and their supported methods.`),
    "429 rate": googleQuota(facts, "GenerateRequestsPerMinutePerProjectPerModel-FreeTier", 5),
    "429 daily": googleQuota(facts, "GenerateRequestsPerDayPerProjectPerModel-FreeTier", 20),
    "429 plain": rpc(429, "RESOURCE_EXHAUSTED", "Resource has been exhausted (e.g. check quota)."),
    "500 internal": rpc(500, "INTERNAL", "An internal error has occurred. Please retry or report in https://developers.generativeai.google/guide/troubleshooting"),
    "503 busy": rpc(503, "UNAVAILABLE", "This model is currently experiencing high demand. Spikes in demand are usually temporary. Please try again later."),
    "504 deadline": rpc(504, "DEADLINE_EXCEEDED", "Deadline expired before operation could complete."),
  }),
  ollama: ({ model }) => ({
    "400 tools": { error: `registry.ollama.ai/library/${model} does not support tools` },
    "401 key": { error: "unauthorized" },
    "404 model": { error: `model '${model}' not found` },
    "429 usage": { error: "you (someone) have reached your session usage limit, upgrade for higher limits: https://ollama.com/upgrade" },
    "500 memory": { error: "model requires more system memory (20.1 GiB) than is available (11.4 GiB)" },
    "500 internal": { error: "an error was encountered while running the model: unexpected EOF" },
    "503 busy": { error: "server busy, please try again.  maximum pending requests exceeded" },
  }),
  minimax: () => ({
    "401 key": typed("authentication_error", "login fail: Please carry the API secret key in the 'Authorization' field of the request header (1004)"),
    "429 rate": typed("rate_limit_error", "rate limit exceeded(RPM) (1002)"),
    "429 usage": typed("rate_limit_error", "usage limit exceeded (2056)"),
    "500 credits": typed("api_error", "insufficient balance (1008)"),
    "500 internal": typed("api_error", "unknown error, 520 (1000)"),
    "529 busy": typed("overloaded_error", "The server cluster is currently under high load. Please retry after a short wait and thank you for your patience. (2064)"),
  }),
  deepseek: () => ({
    "400 model": plain("Model Not Exist", { type: "invalid_request_error", param: null, code: "invalid_request_error" }),
    "401 key": plain("Authentication Fails, Your api key: ****fake is invalid", { type: "authentication_error", param: null, code: "invalid_request_error" }),
    "402 credits": plain("Insufficient Balance", { type: "unknown_error", param: null, code: "invalid_request_error" }),
    "503 busy": plain("Service is too busy. We advise users to temporarily switch to alternative LLM API service providers.", { type: "service_unavailable_error", param: null, code: "service_unavailable_error" }),
  }),
  zai: ({ model, seconds, now }) => ({
    "429 busy": plain("The service may be temporarily overloaded, please try again later", { code: "1305" }),
    "429 credits": plain("Insufficient balance or no resource package. Please recharge.", { code: "1113" }),
    "429 plan": plain(`Your current subscription plan does not yet include access to ${model}`, { code: "1311" }),
    "429 rate": plain("Rate limit reached for requests", { code: "1302" }),
    "429 usage": plain(`Usage limit reached for 5 hour. Your limit will reset at ${new Date(now + (seconds + 8 * 3600) * 1000).toISOString().slice(0, 19).replace("T", " ")}`, { code: "1308" }),
  }),
  moonshot: ({ seconds }) => ({
    "401 key": plain("Invalid Authentication", { type: "invalid_authentication_error" }),
    "429 busy": plain("The engine is currently overloaded, please try again later", { type: "engine_overloaded_error" }),
    "429 credits": plain("Your account org-fake <ak-fake> is suspended due to insufficient balance, please recharge your account or check your plan and billing details", { type: "exceeded_current_quota_error" }),
    "429 daily": plain("Your account org-fake<ak-fake> request reached organization TPD rate limit, current: 1500100, limit: 1500000", { type: "rate_limit_reached_error" }),
    "429 rate": plain(`Your account org-fake<ak-fake> request reached organization max RPM: 3, please try again after ${seconds} seconds`, { type: "rate_limit_reached_error" }),
  }),
};
