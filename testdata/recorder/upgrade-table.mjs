// Puts one release's rows, as upgrade.mjs prints them, into the table of fates, and says what changed.
//
//   node upgrade-table.mjs TABLE.jsonl RELEASE < rows.jsonl
//
// The table's first line lists the releases. Each other line is a row that they all
// share, or else names in "in" those that have it.
// With ONLY=REGEXP, the release's rows for other paths and situations stay as they are.
import fs from "node:fs";

/** @typedef {Map<string, Set<string>>} Holders By row, the releases that have it. */

const [file, release] = process.argv.slice(2);
/** @type {(text: string) => string[]} */
const lines = (text) => text.split("\n").filter(Boolean);

const [header = '{"releases":[]}', ...stored] = fs.existsSync(file) ? lines(fs.readFileSync(file, "utf8")) : [];
/** @type {string[]} */
const known = JSON.parse(header).releases;
const releases = [...new Set([...known, release])].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

/** @type {Holders} */
const holders = new Map(stored.map((line) => {
  const { in: having = known, ...row } = JSON.parse(line);
  return [JSON.stringify(row), new Set(having)];
}));
const recorded = new Set(lines(fs.readFileSync(0, "utf8")));
if (recorded.size === 0) throw new Error("there are no rows to store");
const only = new RegExp(process.env.ONLY ?? "");
for (const [row, having] of holders) {
  const { path, situation } = JSON.parse(row);
  if (having.has(release) && !only.test(path ?? situation)) recorded.add(row);
}

const reference = known.includes(release) ? release : releases[releases.indexOf(release) - 1];
for (const row of reference ? new Set([...holders.keys(), ...recorded]) : []) {
  const had = holders.get(row)?.has(reference) ?? false;
  if (had !== recorded.has(row)) console.log(had ? "-" : "+", row);
}

for (const having of holders.values()) having.delete(release);
for (const row of recorded) holders.set(row, (holders.get(row) ?? new Set()).add(release));
const rows = [...holders].filter(([, having]) => having.size > 0).map(([row, having]) =>
  having.size === releases.length ? row : JSON.stringify({ ...JSON.parse(row), in: releases.filter((r) => having.has(r)) }));
fs.writeFileSync(file, `${[JSON.stringify({ releases }), ...rows.sort()].join("\n")}\n`);
