// Lists what a release can log about a failure, in the parts of it that a reply passes through.
//
//   node logs-statements.mjs INSTALL_DIR [PLUGIN_DIR...] > statements.jsonl
//
// It reads the bundles as text, and runs nothing of OpenClaw's. Each line has the area, the source file and the
// statement's text, with {} where a value goes.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

/** @typedef {{ type: string, [part: string]: any }} Node */

/** @type {[area: string, sources: RegExp][]} The first that fits a source file is its area. */
const AREAS = [
  ["", /^src\/(agents\/(tools|sandbox|skills|mcp|bash-|agent-bundle)|gateway\/server-methods|cli\/(?!gateway-cli\/run))|\/voice\//],
  ["CLI back ends", /^src\/agents\/(cli-|claude-cli)/],
  ["auth", /^src\/agents\/(auth-|model-auth|provider-auth|api-key)/],
  ["model runner", /^src\/agents\/(embedded-agent|model-fallback|failover|provider-transport|harness|subagent.*announce|main-session)/],
  ["incoming queue", /ingress|^src\/(auto-reply|process\/command-queue|logging\/diagnostic(-stuck|-session|\.ts))/],
  ["delivery queue", /^src\/infra\/(outbound|.*delivery)/],
  ["cron", /^src\/(cron|gateway\/server-cron|infra\/heartbeat)/],
  ["channels", /^src\/(channels|gateway\/(server-channels|channel-health))|^extensions\/(telegram|discord|slack|whatsapp|signal|feishu)\//],
  ["start-up", /^src\/(cli\/gateway-cli\/run|gateway\/(server-startup|server-reload|config-reload|server\.impl)|infra\/unhandled-rej)/],
];

// A channel's monitor is often given one function for every level, so there the words have to show the failure.
const CALL = /(?:\.(?<level>warn|error|fatal)|\b(?<named>logWarn|logError|warn|error)|\b(?:log|info))(?:\?\.)?\(/g;
const FAILURE = /fail|error|stall|timed out|giving up|dropp|refus|exceed|conflict/i;

const [install, ...plugins] = process.argv.slice(2);
const modules = path.resolve(install, "node_modules");
const typescript = createRequire(path.join(modules, "openclaw/package.json"))("typescript");

/**
 * @param {Node} node
 * @returns {string[]} Each text that an expression can give, with {} for what is not written in it.
 */
function texts(node) {
  const is = (/** @type {string} */ kind) => typescript[`is${kind}`](node);
  if (is("StringLiteralLike")) return [node.text];
  if (is("ParenthesizedExpression")) return texts(node.expression);
  if (is("TemplateExpression")) return [node.head.text + node.templateSpans.map((/** @type {Node} */ s) => `{}${s.literal.text}`).join("")];
  if (is("ConditionalExpression")) return [...texts(node.whenTrue), ...texts(node.whenFalse)];
  if (is("CallExpression") && /^(danger|warn|warning)$/.test(node.expression.text) && node.arguments[0]) return texts(node.arguments[0]);
  if (is("BinaryExpression") && node.operatorToken.kind === typescript.SyntaxKind.PlusToken) return [texts(node.left)[0] + texts(node.right)[0]];
  return ["{}"];
}

/**
 * @param {string} source Text that starts at a call's opening bracket.
 * @returns {string[]} The texts of its first argument that has any words. Some loggers take their fields first.
 */
function callTexts(source) {
  let call = typescript.createSourceFile("", `f${source}`, typescript.ScriptTarget.Latest).statements[0].expression;
  while (call && call.expression?.text !== "f") call = call.expression ?? call.left ?? call.condition;
  const hasWords = (/** @type {string} */ text) => /[a-z]{2,}\W+[a-z]{2,}/i.test(text);
  return (call?.arguments ?? []).map((/** @type {Node} */ a) => texts(a).filter(hasWords)).find((/** @type {string[]} */ t) => t.length) ?? [];
}

/** @type {Map<string, { area: string, source: string, text: string }>} */
const statements = new Map();
for (const root of [path.join(modules, "openclaw"), path.join(modules, "@openclaw/discord"), ...plugins]) {
  const dist = path.join(root, "dist");
  for (const file of fs.existsSync(dist) ? fs.readdirSync(dist, { recursive: true, encoding: "utf8" }).sort() : []) {
    if (!/\.m?js$/.test(file) || /node_modules|control-ui|^worker\//.test(file)) continue;
    for (const region of fs.readFileSync(path.join(dist, file), "utf8").split("//#region ").slice(1)) {
      const source = region.slice(0, region.indexOf("\n"));
      const area = AREAS.find(([, sources]) => sources.test(source))?.[0];
      for (const call of area ? region.matchAll(CALL) : []) {
        const start = call.index + call[0].length - 1;
        const end = region.indexOf(";\n", start);
        for (const text of callTexts(region.slice(start, end < 0 ? undefined : end + 1))) {
          const isFailure = call.groups?.level || call.groups?.named || FAILURE.test(text);
          if (isFailure && !statements.has(text)) statements.set(text, { area: String(area), source, text });
        }
      }
    }
  }
}
for (const statement of statements.values()) console.log(JSON.stringify(statement));
