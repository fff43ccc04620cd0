// Loads the functions with which a release migrates its config as the gateway starts.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { findExport, readBundles, requireExport } from "./common.mjs";

/** @import { Json } from "./upgrade-probes.mjs" */

/**
 * @typedef {object} Reading
 * @property {boolean} valid
 * @property {Json} [written] What the release would write in the place of an invalid file, if it can mend it.
 */

/**
 * @typedef {{ valid: boolean }} Snapshot
 * @typedef {(snapshot: Snapshot) => { config: Json, writeConfig?: Json } | null} Planner
 * @typedef {(config: Json, options: object) => { next: Json | null }} Migrator
 */

const CANNOT_BE_DRIVEN = 3;

/**
 * @param {string} dist
 * @param {string} release
 * @returns {Promise<{ read: () => Promise<Reading>, migrated: (config: Json) => Json }>}
 *   `read` takes the config in the present home; `migrated` gives the migration's result, valid or not.
 */
export async function loadMigration(dist, release) {
  const repair = readBundles(dist, /^automatic-startup-config-repair-/);
  if (repair.length === 0) {
    console.error(`OpenClaw ${release} has no start-up migration that can be driven`);
    process.exit(CANNOT_BE_DRIVEN);
  }
  const plan = /** @type {Planner} */ (
    (await findExport(repair, "planStartupConfigRepair")) ?? (await requireExport(repair, "planAutomaticConfigRepair")));
  const migrate = /** @type {Migrator} */ (await requireExport(readBundles(dist, /^(io|legacy-config)/), "applyLegacyDoctorMigrations"));
  /** @type {{ readConfigFileSnapshot: () => Promise<Snapshot> }} */
  const { readConfigFileSnapshot } = await import(pathToFileURL(path.join(dist, "config/config.js")).href);
  return {
    read: async () => {
      const snapshot = await readConfigFileSnapshot();
      const planned = snapshot.valid ? null : plan(snapshot);
      return { valid: snapshot.valid, written: planned?.writeConfig ?? planned?.config };
    },
    migrated: (config) => migrate(structuredClone(config), {}).next ?? config,
  };
}
