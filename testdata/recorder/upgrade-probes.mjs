// Builds the smallest config for each setting that one release's key table has and a later one lacks.

/**
 * A key table, as `retrylint schema --whole` prints it.
 * @typedef {object} Schema
 * @property {string} [$ref]
 * @property {Record<string, Schema>} [definitions]
 * @property {Schema[]} [anyOf]
 * @property {Json[]} [enum]
 * @property {string} [type]
 * @property {Record<string, Schema>} [properties]
 * @property {Schema | boolean} [additionalProperties]
 * @property {{ required: string[] }} [else] The keys that an object without an $include must have.
 * @property {Schema} [items]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {number} [exclusiveMinimum]
 * @property {number} [exclusiveMaximum]
 */

/**
 * @typedef {null | boolean | number | string | Json[] | JsonObject} Json
 * @typedef {{ [key: string]: Json }} JsonObject
 */

/**
 * Puts a value at its place in a config, with the keys that are needed beside it unless `bare`. With no value, the place stays empty.
 * @typedef {(value?: Json, bare?: boolean) => Json} Builder
 */

/**
 * @typedef {object} Probe
 * @property {string} path Dotted, with * for any key or index.
 * @property {Builder} build
 * @property {Json} [choice] One of the few values that the setting takes.
 * @property {Json[][]} [pairs] For any other setting: pairs of values to try, until the release takes one.
 * @property {boolean} [isUntyped] The older table does not say what it takes, so the pairs are a guess.
 */

/** The keys that stand for a user's own, such as an account's name, are this and a digit. */
export const OWN_KEY = "own";

const STRINGS = [["lab/alpha", "lab/beta"], ["alpha", "beta"], ["37m", "41m"], ["https://a.example.com", "https://b.example.com"]];
/** A value that fits wherever the table has a key. */
const ANYTHING = "<anything>";
const INSTALL = { source: "npm", spec: "acme@1.0.0", installPath: "/srv/acme" };

/**
 * Settings that older releases accept without printing their shape.
 * @type {Record<string, Schema>}
 */
const UNPRINTED = {
  canvasHost: { type: "object",
    properties: { enabled: { type: "boolean" }, liveReload: { type: "boolean" }, port: { type: "integer" }, root: { type: "string" } } },
  "commands.modelsWrite": { type: "boolean" },
};

/** @type {(properties: Record<string, Schema>) => Schema} */
const object = (properties) => ({ type: "object", properties });
/** @type {(names: string[], shape: Schema) => Record<string, Schema>} */
const each = (names, shape) => Object.fromEntries(names.map((name) => [name, shape]));
const [TEXT, NUMBER, FLAG] = [{ type: "string" }, { type: "integer" }, { type: "boolean" }];

const STREAMING = { streaming: { anyOf: [FLAG, { enum: ["off", "partial", "block", "progress"] }] } };
const MCP = object({
  servers: {
    type: "object",
    additionalProperties: object({
      ...each(["timeout", "connectTimeout", "connect_timeout"], NUMBER),
      ...each(["workingDirectory", "client_cert", "client_key"], TEXT),
      ...each(["disabled", "ssl_verify", "supports_parallel_tool_calls"], FLAG),
    }),
  },
});
const SEARCH_PROVIDERS = {
  brave: object({ apiKey: TEXT, baseUrl: TEXT, mode: { enum: ["web", "llm-context"] } }),
  duckduckgo: object({ region: TEXT, safeSearch: { enum: ["strict", "moderate", "off"] } }),
  ...each(["exa", "firecrawl"], object(each(["apiKey", "baseUrl"], TEXT))),
  ...each(["gemini", "kimi", "perplexity"], object(each(["apiKey", "baseUrl", "model"], TEXT))),
  grok: object({ ...each(["apiKey", "baseUrl", "model"], TEXT), inlineCitations: FLAG }),
  minimax: object({ apiKey: TEXT, region: { enum: ["global", "cn"] } }),
  searxng: object(each(["baseUrl", "categories", "language"], TEXT)),
};

/**
 * Settings that a release migrates although no table tells them apart: they are older than the first, or lie in an open object.
 * @type {Schema}
 */
const UNTABLED = object({
  channels: object(each(["telegram", "discord", "slack"], object({
    ...STREAMING,
    accounts: { type: "object", additionalProperties: object(STREAMING) },
  }))),
  mcp: MCP,
  nodeHost: object({ mcp: MCP }),
  tools: object({ web: object({ search: object({ apiKey: TEXT, ...SEARCH_PROVIDERS }) }) }),
});

/**
 * Keys that a rule beyond the table asks for.
 * @type {Record<string, JsonObject>}
 */
const ALSO_NEEDED = {
  "browser.profiles.*": { cdpPort: 18801 },
  "models.providers.*": { baseUrl: "https://c.example.com", models: [] },
  "nodeHost.mcp.servers.*": { command: "/usr/bin/true" },
};

/** @type {Record<string, string>} */
const FORMATTED = { baseUrl: "https://c.example.com", url: "https://c.example.com", command: "/usr/bin/true", color: "#336699" };

/** @type {Record<string, Json[][]>} */
const SAMPLES = {
  "plugins.installs": [[{ acme: INSTALL }, { acme: { ...INSTALL, spec: "acme@2.0.0" } }]],
  "hooks.internal.handlers": [[[{ event: "command:new", module: "./a.js" }], [{ event: "command:new", module: "./b.js" }]]],
};

/**
 * @param {Json | undefined} value
 * @returns {value is JsonObject}
 */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/**
 * @param {Schema} root
 * @param {Schema} node
 * @returns {Schema[]} The alternatives of a node, with references followed, less those that are there for editors.
 */
function branches(root, node) {
  const name = node.$ref?.split("/").at(-1);
  if (name === "include" || name === "variable") return [];
  if (name) return branches(root, root.definitions?.[name] ?? {});
  return node.anyOf?.flatMap((branch) => branches(root, branch)) ?? [node];
}

/**
 * Whether the table has the value's keys, types and choices. The real release has the last word.
 * @param {Schema} root
 * @param {Schema | boolean} node
 * @param {Json} value
 * @returns {boolean}
 */
function fits(root, node, value) {
  if (typeof node === "boolean") return node;
  return value === ANYTHING || branches(root, node).some((s) => {
    if (s.enum) return s.enum.includes(value);
    if (!s.type) return true;
    if (Array.isArray(value)) return s.type === "array" && value.every((item) => fits(root, s.items ?? true, item));
    if (!isObject(value)) return s.type.replace("integer", "number") === (value === null ? "null" : typeof value);
    return s.type === "object"
      && Object.entries(value).every(([key, child]) => fits(root, s.properties?.[key] ?? s.additionalProperties ?? true, child));
  });
}

/**
 * @param {Schema} root
 * @param {Schema} s One branch.
 * @returns {Json[][]} Pairs of different values for it.
 */
function pairsOf(root, s) {
  if (s.enum) return [[s.enum[0], s.enum.at(-1) ?? null]];
  switch (s.type) {
    case "boolean":
      return [[true, false]];
    case "integer":
    case "number": {
      const { minimum = -Infinity, maximum = Infinity, exclusiveMinimum = -Infinity, exclusiveMaximum = Infinity } = s;
      const allowed = [37, 41, 7, 3, 2, 0.37, 0.41, 1, 37000, 41000, minimum, minimum + 1]
        .filter((n) => n >= minimum && n <= maximum && n > exclusiveMinimum && n < exclusiveMaximum
          && (s.type === "number" || Number.isInteger(n)));
      return [allowed.slice(0, 2)];
    }
    case "array":
      return pairsOf(root, branches(root, s.items ?? {})[0]).map((pair) => pair.map((item) => [item]));
    case "object":
      return [[needed(root, s), needed(root, s)]];
    default:
      return STRINGS;
  }
}

/**
 * @param {Schema} root
 * @param {Schema} s
 * @returns {JsonObject} The keys that an object cannot do without.
 */
function needed(root, s) {
  return Object.fromEntries((s.else?.required ?? []).map((key) => {
    const pairs = pairsOf(root, branches(root, s.properties?.[key] ?? {})[0]);
    if (pairs !== STRINGS) return [key, pairs[0][0]];
    return [key, FORMATTED[key] ?? `${OWN_KEY}0`];
  }));
}

/**
 * @param {Schema} root
 * @param {Schema} node
 * @param {string[]} at
 * @param {Builder} build
 * @returns {Generator<Probe>} A probe for each leaf and choice below node, and for each object left empty.
 */
function* walk(root, node, at, build) {
  const path = at.join(".");
  if (path === "agents.entries") return; // agents.list has the same settings, and its rows serve both
  if (SAMPLES[path]) {
    yield { path, build, pairs: SAMPLES[path] };
    return;
  }
  for (const s of branches(root, UNPRINTED[path] ?? node)) {
    const isSecretReference = s.properties?.source && s.properties.id; // it goes where the string beside it goes
    if (isSecretReference || s.type === "null") continue;
    if (s.enum || s.type === "boolean") {
      for (const choice of s.enum ?? [true, false]) yield { path, build, choice };
    } else if (s.type === "object") {
      if (at.length > 0 && !s.else) yield { path, build, choice: {} };
      const children = Object.entries(s.properties ?? {}).map(([key, child]) => ({ name: key, key, child }));
      if (typeof s.additionalProperties === "object") children.push({ name: "*", key: OWN_KEY + at.length, child: s.additionalProperties });
      for (const { name, key, child } of children) {
        yield* walk(root, child, [...at, name], (value, bare) => {
          const { [key]: _, ...others } = bare ? {} : { ...needed(root, s), ...ALSO_NEEDED[path] };
          return build(value === undefined ? others : { ...others, [key]: value }, bare);
        });
      }
    } else if (s.type === "array" && s.items && branches(root, s.items).every((item) => item.type === "object")) {
      yield { path, build, choice: [] };
      yield* walk(root, s.items, [...at, "*"], (value, bare) => build(value === undefined ? [] : [value], bare));
    } else {
      yield { path, build, pairs: pairsOf(root, s), isUntyped: !s.type };
    }
  }
}

/**
 * @param {Schema} table
 * @returns {Probe[]} One for each setting and choice that the table has.
 */
export const probesOf = (table) => [...walk(table, table, [], (value) => value ?? {})];

/**
 * @param {Schema[]} older Newest first, since a setting's last shape is the one to try.
 * @param {Schema} target
 * @returns {Map<string, { refused: Probe[], keyIsGone: boolean }>} By path, the probes that target's table refuses.
 */
export function refusedProbes(older, target) {
  /** @type {Map<string, { refused: Probe[], keyIsGone: boolean }>} */
  const byPath = new Map();
  const seen = new Set();
  for (const root of [UNTABLED, ...older]) {
    for (const probe of probesOf(root)) {
      if (root === UNTABLED && isObject(probe.choice) && !/search\.\w+$/.test(probe.path)) continue;
      const sample = probe.choice ?? probe.pairs?.[0][0] ?? null;
      const identity = `${probe.path} ${probe.pairs ? typeof sample + Array.isArray(sample) : JSON.stringify(sample)}`;
      if (seen.has(identity)) continue;
      seen.add(identity);
      if (root !== UNTABLED && fits(target, target, probe.build(sample, true))) continue;
      const keyIsGone = root === UNTABLED ? !probe.path.endsWith(".streaming") : !fits(target, target, probe.build(ANYTHING, true));
      if (probe.isUntyped && !keyIsGone) continue;
      const { refused } = byPath.get(probe.path) ?? { refused: [] };
      byPath.set(probe.path, { refused: [...refused, probe], keyIsGone });
    }
  }
  return byPath;
}
