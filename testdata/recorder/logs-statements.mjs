// Lists what a release can log about a failure, in the parts of it that a reply passes through, and reports what is new.
//
//   node logs-statements.mjs RELEASE
//
// It reads the installed bundles as text, and runs nothing of OpenClaw's. It updates testdata/logs/statements.jsonl, where a
// statement has {} for each value, and the words of them all in internal/logs/vocabulary.txt.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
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

// Discord is installed with the release, and Telegram is a part of it.
const PLUGINS = ["slack", "whatsapp", "signal"];
const ARCHIVE = path.join(import.meta.dirname, "../logs/statements.jsonl");
const VOCABULARY = path.join(import.meta.dirname, "../../internal/logs/vocabulary.txt");

const release = process.argv[2];
const cache = process.env.ORACLE_CACHE ?? path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), ".cache"), "retrylint-oracle");
const install = path.join(cache, `i${release}`);
const modules = path.resolve(install, "node_modules");
const typescript = createRequire(path.join(modules, "openclaw/package.json"))("typescript");

/**
 * @param {string} id
 * @returns {string} The folder into which the release's plugin for a channel is unpacked.
 */
function plugin(id) {
  const folder = path.join(cache, `${id}-${release}`);
  if (!fs.existsSync(path.join(folder, "dist"))) {
    fs.mkdirSync(folder, { recursive: true });
    const tarball = spawnSync("npm", ["pack", "--silent", `@openclaw/${id}@${release}`], { cwd: folder, encoding: "utf8" }).stdout.trim();
    if (!tarball) console.log(`log-statements on ${release}: npm has no plugin for ${id}`);
    else execFileSync("tar", ["xzf", tarball, "--strip-components=1", "package/dist"], { cwd: folder });
  }
  return folder;
}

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

/** @type {Map<string, string>} The area of each text. */
const statements = new Map();
for (const root of [path.join(modules, "openclaw"), path.join(modules, "@openclaw/discord"), ...PLUGINS.map(plugin)]) {
  const dist = path.join(root, "dist");
  for (const file of fs.existsSync(dist) ? fs.readdirSync(dist, { recursive: true, encoding: "utf8" }).sort() : []) {
    if (!/\.m?js$/.test(file) || /node_modules|control-ui|^worker\//.test(file)) continue;
    for (const region of fs.readFileSync(path.join(dist, file), "utf8").split("//#region ").slice(1)) {
      const source = region.slice(0, region.indexOf("\n"));
      const area = AREAS.find(([, sources]) => sources.test(source))?.[0];
      for (const call of area ? region.matchAll(CALL) : []) {
        const start = call.index + call[0].length - 1;
        const upToEnd = (/** @type {number} */ from) => region.slice(from, region.indexOf(";\n", from));
        // A message may be built just before the call.
        const variable = /^\((\w+)[,)]/.exec(upToEnd(start))?.[1];
        const declared = variable ? region.lastIndexOf(`const ${variable} = `, start) : -1;
        for (const text of callTexts(declared < 0 ? upToEnd(start) : `(${upToEnd(region.indexOf("=", declared) + 1)})`)) {
          const isFailure = call.groups?.level || call.groups?.named || FAILURE.test(text);
          if (isFailure && !statements.has(text)) statements.set(text, String(area));
        }
      }
    }
  }
}

/** @type {{ area: string, text: string, releases: string[] }[]} */
const archive = fs.readFileSync(ARCHIVE, "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line));
const added = [...statements].filter(([text]) => !archive.some((known) => known.text === text));
archive.push(...added.map(([text, area]) => ({ area, text, releases: [] })));
for (const known of archive) {
  known.releases = [...known.releases.filter((other) => other !== release), ...(statements.has(known.text) ? [release] : [])].sort();
}
const kept = archive.filter(({ releases }) => releases.length > 0);
fs.writeFileSync(ARCHIVE, kept.map((known) => `${JSON.stringify(known)}\n`).sort().join(""));
const words = kept.flatMap(({ text }) => text.toLowerCase().match(/(?<![\w=/.-])[a-z][a-z-]*(?![\w=/-])/g) ?? []);
fs.writeFileSync(VOCABULARY, `${[...new Set(words)].sort().join("\n")}\n`);

console.log(`log-statements on ${release}: ${statements.size}, of which ${added.length} are new`);
for (const [text, area] of added) console.log(`  ${area}: ${JSON.stringify(text)}`);
if (added.length > 0) console.log("UPDATE=1 go test ./internal/logs writes how each is classed to testdata/golden/log-statements.txt");
