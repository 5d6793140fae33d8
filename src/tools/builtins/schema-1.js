// @ts-check
// Uses ajv@8.20.0 and ajv-formats@3.0.1.
import { createRequire } from "node:module";
import { createContext, Script } from "node:vm";

const require = createRequire(import.meta.url);

const MAX_VIOLATIONS = 100;
const MAX_CACHED = 500;
const TIME_LIMIT_MS = 2000;
/** The keywords through which a small schema can take unbounded time. */
const COSTLY = /"(pattern|patternProperties|format|uniqueItems|\$ref|\$dynamicRef|\$recursiveRef)":/;

/** @typedef {(value: unknown) => string[]} Validator Lists each violation, with its path. */

/** @type {Map<string, Validator>} */
const validators = new Map();
/** @type {Map<string, import("ajv").Ajv>} */
const compilers = new Map();
/** @type {{ script: Script, context: import("node:vm").Context } | undefined} */
let timer;

/**
 * Compiles a JSON Schema: 2020-12, or the draft that `$schema` names. Throws if it is not valid.
 * @param {object | boolean} schema
 * @returns {Validator}
 */
export function compileSchema(schema) {
  const text = JSON.stringify(schema);
  let validator = validators.get(text);
  if (validator === undefined) {
    const validate = compile(JSON.parse(text));
    /** @type {Validator} */
    const list = (value) => (validate(value) ? [] : describe(validate.errors ?? []));
    validator = COSTLY.test(text) ? (value) => withinTimeLimit(() => list(value)) : list;
    if (validators.size === MAX_CACHED) validators.clear();
    validators.set(text, validator);
  }
  return validator;
}

/** @param {Record<string, unknown> | boolean} schema */
function compile(schema) {
  if (typeof schema === "boolean") return compiler("2020").compile(schema);
  // `$async` is no JSON Schema keyword, and would turn the result into a promise.
  const { $schema, $async: _, ...rest } = schema;
  const draft = String($schema);
  let ajv = compiler(/draft-0\d/.test(draft) ? "ajv" : draft.includes("2019-09") ? "2019" : "2020");
  if (!ajv.validateSchema(rest)) {
    const problems = describe(ajv.errors ?? []).slice(0, 3);
    // Schemas that name no draft often use draft-07's tuples.
    ajv = compiler("ajv");
    if ($schema !== undefined || !ajv.validateSchema(rest)) throw new Error(problems.join("; "));
  }
  try {
    return ajv.compile(rest);
  } finally {
    // No `$id` of one schema may be seen by the next.
    ajv.removeSchema();
  }
}

/** @param {"ajv" | "2019" | "2020"} build */
function compiler(build) {
  let ajv = compilers.get(build);
  if (ajv === undefined) {
    const Ajv = require(`ajv/dist/${build}.js`);
    const options = { strict: false, allErrors: true, ownProperties: true, validateSchema: false, logger: false };
    ajv = /** @type {import("ajv").Ajv} */ (new Ajv({ ...options, multipleOfPrecision: 9 }));
    require("ajv-formats")(ajv);
    compilers.set(build, ajv);
  }
  return ajv;
}

/** @param {import("ajv").ErrorObject[]} errors */
function describe(errors) {
  const lines = errors.map(({ instancePath, message, params }) => {
    const detail =
      params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
    return `${instancePath || "/"} ${message}${detail === undefined ? "" : ` (${JSON.stringify(detail)})`}`;
  });
  const distinct = [...new Set(lines)];
  const more = distinct.length - MAX_VIOLATIONS;
  return more > 0 ? [...distinct.slice(0, MAX_VIOLATIONS), `and ${more} more`] : distinct;
}

/**
 * A script's time-out is the only way to interrupt a regular expression on this thread.
 * @param {() => string[]} job
 * @returns {string[]}
 */
function withinTimeLimit(job) {
  timer ??= { script: new Script("job()"), context: createContext({}) };
  timer.context.job = job;
  try {
    return timer.script.runInContext(timer.context, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if (error instanceof RangeError) return ["/ cannot be checked: the schema refers to itself without end"];
    if (/** @type {NodeJS.ErrnoException} */ (error).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return ["/ cannot be checked: the schema takes too long on this value"];
  }
}
