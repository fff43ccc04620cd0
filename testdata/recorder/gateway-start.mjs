// Starts a real gateway, only to see whether it comes up.
import { spawn } from "node:child_process";
import path from "node:path";

const CONFIG_ERROR = 78;
const PATIENCE_MS = 900_000;

/**
 * Runs a gateway in the current home and environment until it is ready or exits.
 * @param {string} dist
 * @param {string} compileCache A folder in which Node may keep compiled code, or "".
 * @returns {Promise<"starts" | "refuses" | "fails" | "unknown">}
 */
export function runGateway(dist, compileCache) {
  const env = { ...process.env, OPENCLAW_NO_RESPAWN: "1", NODE_COMPILE_CACHE: compileCache };
  const argv = [path.join(dist, "../openclaw.mjs"), "gateway", "run"];
  const gateway = spawn(process.execPath, argv, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const stop = () => process.kill(-Number(gateway.pid), "SIGKILL");
  const patience = setTimeout(stop, PATIENCE_MS);
  let log = "";
  let ready = false;
  for (const stream of [gateway.stdout, gateway.stderr]) {
    stream.on("data", (text) => {
      log += text;
      if (ready || !/\[gateway\] ready/.test(log)) return;
      ready = true;
      stop();
    });
  }
  return new Promise((resolve) => gateway.on("exit", (status) => {
    clearTimeout(patience);
    if (!ready) console.error(`the gateway ended with ${status}: ${log.trim().slice(-400)}`);
    if (ready) resolve("starts");
    else if (status === CONFIG_ERROR) resolve("refuses");
    else resolve(status ? "fails" : "unknown");
  }));
}
