// Records whether a real gateway starts with a config that validates. A case takes about 20 s.
import fs from "node:fs";
import path from "node:path";
import { enterHome, recordEach, start } from "./common.mjs";
import { runGateway } from "./gateway-start.mjs";

/** @typedef {{ id: string, config: string, env?: Record<string, string> }} StartCase */

const { dist, release, cases } = start();
const compileCache = process.env.NODE_COMPILE_CACHE ?? enterHome("compiled");

await recordEach(/** @type {StartCase[]} */ (cases), release, async (c) => {
  const home = enterHome(c.id, c.env);
  fs.mkdirSync(path.join(home, ".openclaw"));
  fs.writeFileSync(path.join(home, ".openclaw/openclaw.json"), c.config, { mode: 0o600 });
  return { gateway: await runGateway(dist, compileCache) };
});
