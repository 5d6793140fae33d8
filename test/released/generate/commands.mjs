// Command lines by name. SERVER stands for the model server's address, and + for a space within an argument.
const COMPAT = "--base-url SERVER/v1";
const MEALS = `bench meal-planner ${COMPAT}`;
const SMALL = "--runs 1 --max-tasks 1 --max-prompts 1";
const AGENT = "bench meal-planner --runner command --command node+agent.mjs --model agent:command";

/** These save a result in measurements/. */
export const SAVING = {
  bench: `bench ${COMPAT}`,
  "judge-none": `${MEALS} --judge none --only uplift`,
  partial: `${MEALS} --model compat:small --runs 1 --max-tasks 2 --max-prompts 2 --all-runs`,
  agent: `${AGENT} ${SMALL}`,
  shell: `${MEALS} --model compat:shell --shell --only uplift --runs 1 --max-tasks 1`,
  "agentic-plan": `agentic --tasks tool-use.json ${COMPAT}`,
  "agentic-native": `agentic --tasks tool-use.json --mode native ${COMPAT}`,
};

export const WIRES = Object.fromEntries(
  ["anthropic", "openai", "google", "ollama"].map((wire) => [
    wire,
    `bench meal-planner --model ${wire}:m --base-url SERVER ${SMALL}`,
  ]),
);

const AUTHORING = {
  audit: `audit --max-pairs 2 ${COMPAT}`,
  tune: `tune meal-planner --writer compat:writer --prompts 4 --rounds 1 --candidates 1 --runs 1 ${COMPAT}`,
  draft: `draft wine-notes --prompts 2 --tasks 1 ${COMPAT}`,
};

/** These leave only replies in the store. `draft` is last because it changes the library. */
export const UNSAVED = {
  "against-self": `${MEALS} --against self --max-tasks 2`,
  "against-placebo": `${MEALS} --against placebo --max-tasks 2`,
  "against-git": `${MEALS} --against git:HEAD~1 --gate --max-tasks 2 --max-prompts 2`,
  ...AUTHORING,
};

/** Run with nothing on file, to record what is sent. */
export const SENDING = {
  bench: `${SAVING.bench} --max-prompts 1`,
  agent: SAVING.agent,
  "agentic-plan": SAVING["agentic-plan"],
  "agentic-native": SAVING["agentic-native"],
  ...AUTHORING,
  ...WIRES,
  "dry-run": `bench ${COMPAT} --dry-run`,
};

/** These call no model. */
export const READING = {
  check: "check",
  catalog: "catalog",
  site: "site",
  "dry-run": `bench ${COMPAT} --dry-run`,
  "gate-failed": `${MEALS} --gate --min-uplift 90 --max-calls 0`,
  add: "add . meal-planner --dest ../vendor",
  "tools-list": "tools list",
  "tools-run": 'tools run shout {"text":"stew"}',
  "tools-verify": "tools verify",
  "tools-lock": "tools lock",
  error: "bench no-such-skill",
};

export const argsOf = (line) => [...line.split(" ").map((word) => word.replaceAll("+", " ")), "--json"];
