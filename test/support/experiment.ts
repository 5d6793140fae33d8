import { contextOver } from "../../src/engine/backend.ts";
import { runExperiment } from "../../src/engine/experiment.ts";

const SETUP = { models: { model: { id: "compat:m", server: "http://127.0.0.1", paid: false } } };

/** Runs an experiment with `perform` in place of every model and runner. */
export function runWith(perform, experiment) {
  return runExperiment(experiment, (item, number) => experiment.run(item, number, contextOver(SETUP, perform)));
}
