import { build } from "esbuild";
import { ROOT } from "../harness.mjs";

const { outputFiles } = await build({
  entryPoints: [`${ROOT}/test/support/wires.ts`],
  bundle: true,
  format: "esm",
  write: false,
});
const { WIRES } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

const DRAFT = {
  should_trigger: ["any thoughts on supper", "we need a supper for Monday", "quick supper, please", "cook me a plan"],
  should_not_trigger: ["fix my kettle", "is the bakery open", "translate this label", "sharpen a knife how"],
  tasks: [{ prompt: "Describe a 2019 Rioja for a shop's shelf label, in forty words.", criteria: ["Names a fruit"] }],
};
const use = (name, input) => ({ name, input });
const json = (value) => ({ text: JSON.stringify(value) });

function trigger({ system, messages }, prompt) {
  const word = /cook|buy|supper/.exec(prompt)?.[0];
  const listed = word && new RegExp(`^- (meal-planner|grocery-list): .*${word}`, "m").exec(system)?.[1];
  const name = /^Use the (\S+) skill/.exec(prompt)?.[1] ?? listed;
  return name && messages.length === 1 ? { toolCalls: [use("activate_skill", { name })] } : { text: "No." };
}

function judge(prompt) {
  const rank = (side) => {
    const answer = prompt.split(`<answer_${side}>\n`)[1].split("</answer_")[0];
    return /^(Poor|Sorry)/.test(answer) ? 0 : answer.length;
  };
  const lead = prompt.includes("either rice") ? 0 : rank("a") - rank("b");
  return json({ reasoning: "Scripted.", winner: lead === 0 ? "tie" : lead > 0 ? "A" : "B" });
}

function toolUse({ messages, tools }, prompt) {
  const copy = [use("read_file", { path: "a.txt" }), use("write_file", { path: "b.txt", content: "heron" })];
  const plan = prompt.includes("Copy a.txt") ? copy : [use("shout", { text: "hullo" })];
  const turn = messages.filter(({ role }) => role === "assistant").length;
  const next = plan.slice(turn, turn + 1);
  if (tools.length > 0) return next.length > 0 ? { toolCalls: next } : { text: "Done." };
  return json({ actions: next.map(({ name, input }) => ({ skill: name, input })) });
}

/** Only the skill's arm varies between runs, so no request depends on the order in which runs arrive. */
function answer({ system, messages, tools }, prompt, draw) {
  const skilled = system.includes("# Method");
  const has = (name) => tools.some((tool) => tool.name === name);
  if (messages.length === 1 && prompt.includes("menu.md")) {
    const toolCalls = [
      use("read_file", { path: skilled ? "references/staples.md" : "pantry.csv" }),
      use("write_file", { path: "menu.md", content: skilled ? "Lentil soup" : "Toast" }),
      ...(has("run_command") ? [use("run_command", { command: "echo soup > made.txt" })] : []),
    ];
    return { reasoning: "Look first.", toolCalls };
  }
  if (messages.length === 1 && has("shout")) return { toolCalls: [use("shout", { text: "stew" })] };
  if (prompt.includes("Repeat")) return { text: "supper" };
  if (!skilled) return { text: "Plain menu." };
  const poor = prompt.includes("chalkboard") || (prompt.includes("varies") && draw % 2 === 1);
  return { text: poor ? "Poor menu." : "THRIFTY menu, as the meal-planner skill says." };
}

function script(call, draw) {
  const prompt = call.messages[0].text;
  if (call.model === "writer") return json({ description: "Plan dinners. Use when asked what to cook for supper." });
  if (call.tools.some(({ name }) => name === "activate_skill")) return trigger(call, prompt);
  if (prompt.includes("<answer_a>")) return judge(prompt);
  if (prompt.includes("Reply with one JSON object")) return json(DRAFT);
  if (/Copy a\.txt|hello in capitals/.test(prompt)) return toolUse(call, prompt);
  return answer(call, prompt, draw);
}

/** A scripted model on every wire format. `exchanges` holds each distinct request with its replies, in order. */
export function scriptedModel() {
  const exchanges = new Map();
  function reply({ path, body }) {
    const key = JSON.stringify([path, body]);
    const exchange = exchanges.get(key) ?? { path, body, replies: [] };
    exchanges.set(key, exchange);
    const wire = Object.values(WIRES).find(({ route }) => route.test(path));
    const call = wire.read(body, path);
    const { text = "", reasoning = "", toolCalls = [] } = script(call, exchange.replies.length);
    const serial = call.messages.length;
    const written = wire.write({
      serial,
      model: call.model,
      text,
      reasoning,
      toolCalls: toolCalls.map((tool, index) => ({ ...tool, id: `call_${serial}_${index}` })),
      cutOff: false,
      input: Math.ceil(key.length / 4),
      cached: 0,
      output: 10,
    });
    exchange.replies.push(written);
    return written;
  }
  return { exchanges, reply };
}
