// Stands in for Claude Code: it prints that agent's events, and does what the marks in the prompt say.
import { spawn } from "node:child_process";
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const { FAKE_LOG, FAKE_MODE = "", FAKE_VERSION, HOME } = process.env;
if (process.argv.includes("--version")) {
  console.log(`${FAKE_VERSION} (Claude Code)`);
  process.exit(0);
}

const prompt = readFileSync(0, "utf8");
const marked = (mark) => `${prompt}${FAKE_MODE}`.includes(`[${mark}]`);
const print = (event) => console.log(JSON.stringify(event));
const log = (entry) => appendFileSync(FAKE_LOG, `${JSON.stringify(entry)}\n`);
const folder = join(HOME, ".claude/skills");
const skills = readdirSync(HOME).length > 0 ? readdirSync(folder) : [];
const texts = skills.map((name) => readFileSync(join(folder, name, "SKILL.md"), "utf8"));
log({ prompt, skills, texts, args: process.argv.slice(2), env: process.env, files: readdirSync(".") });

let turn = 0;
function use(name, input, error) {
  const id = `call-${++turn}`;
  print({ type: "assistant", message: { id: `reply-${turn}`, content: [{ type: "tool_use", id, name, input }] } });
  const result = { type: "tool_result", tool_use_id: id, content: error ?? "ok", is_error: Boolean(error) };
  print({ type: "user", message: { content: [result] } });
}

function finish(result, more) {
  print({ type: "result", subtype: "success", result, usage: { input_tokens: 100, output_tokens: 10 }, ...more });
}

function hang() {
  const child = spawn(process.execPath, ["-e", "setTimeout(() => {}, 100000)"], { detached: true, stdio: "ignore" });
  log({ pids: [process.pid, child.pid] });
}

function judge() {
  const good = (side) => /EXCELLENT|Bring a pan/.test(prompt.split(`<answer_${side}>`)[1].split("</answer_")[0]);
  finish(JSON.stringify({ reasoning: "Planted.", winner: good("a") === good("b") ? "tie" : good("a") ? "A" : "B" }));
}

function grade() {
  const pass = /EXCELLENT|Bring a pan/.test(prompt.split("<answer>")[1].split("</answer>")[0]);
  finish(JSON.stringify({ criteria: [1, 2].map((id) => ({ id, reasoning: "Planted.", pass })) }));
}

function trigger() {
  if (marked("lingers")) hang();
  if (marked("look first")) use("Read", { file_path: "notes.txt" });
  if (marked("late")) for (const file_path of ["a", "b", "c"]) use("Read", { file_path });
  if (marked("rival")) use("Skill", { skill: "chess-openings" });
  if (marked("denied")) use("Skill", { skill: "tide-tables" }, "Permission denied");
  if (marked("fire")) use("Skill", { skill: "tide-tables" });
  if (!marked("lingers")) finish("Done.");
}

if (marked("garbled")) console.log('{"kind":"something-new"}');
else if (prompt.includes("<answer_a>")) judge();
else if (prompt.includes("<answer>")) grade();
else if (prompt.includes("Use the bicycle-repair skill")) {
  if (prompt.includes("<tool_call>"))
    finish('<tool_call>{"name": "activate_skill", "arguments": {"name": "bicycle-repair"}}</tool_call>');
  else {
    if (!marked("no skills")) use("Skill", { skill: "bicycle-repair" });
    finish("Done.");
  }
} else if (marked("limit"))
  print({ type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: 4102444800 } });
else if (marked("flagged")) finish("API Error: 403 Unauthorized: your input was flagged", { is_error: true });
else if (marked("huge")) finish("x".repeat(1_000_001));
else if (marked("crash")) {
  console.error(`Out of memory, with ${process.env.ANTHROPIC_API_KEY}`);
  process.exitCode = 7;
} else if (marked("hang")) hang();
else if (prompt.includes("<tool_call>")) {
  const call = '<tool_call>{"name": "activate_skill", "arguments": {"name": "tide-tables"}}</tool_call>';
  finish(marked("fire") ? call : "Done.");
} else if (prompt.includes("Task [")) {
  if (marked("unconfined")) use("Bash", { command: "true" });
  writeFileSync("out.txt", marked(prompt.startsWith("/tide-tables ") ? "win" : "loss") ? "EXCELLENT" : "plain");
  print({ type: "assistant", message: { id: "last", content: [] } });
  finish(`Wrote ${process.cwd()}/out.txt`);
} else trigger();
