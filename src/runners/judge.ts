import { jsonObjectsIn } from "../core/json.ts";
import { addUsage, type Model, type ModelReply, type ModelRequest, NO_USAGE } from "../core/model.ts";
import { fail, type Outcome, succeed } from "../core/outcome.ts";
import { WORDING } from "../core/protocol.ts";
import { excerpt } from "../core/text.ts";
import type { Judgement, JudgeTrial } from "../core/trial.ts";

const ASKS = 3;
const WINNERS = new Map<string, Judgement["winner"]>([
  ["a", "A"],
  ["b", "B"],
  ["tie", "tie"],
]);

const VERDICT_SCHEMA = {
  type: "object",
  properties: { reasoning: { type: "string", maxLength: 300 }, winner: { enum: [...WINNERS.values()] } },
  required: ["reasoning", "winner"],
  additionalProperties: false,
};

/** Only the prompt's own tags are escaped, so that code and markup in an answer reach the judge as written. */
function section(tag: string, text: string): string {
  return `<${tag}>\n${text.replace(/<(?=[\s/]{0,20}(?:answer_[ab]|task|criteria|checks)\b)/gi, "&lt;")}\n</${tag}>`;
}

function judgeRequest({ task, criteria, a, b, checks = [] }: JudgeTrial): ModelRequest {
  const result = (passed: boolean): string => (passed ? "passed" : "failed");
  const checkLines = checks.map((check) => `- ${check.description}: A ${result(check.a)}, B ${result(check.b)}`);
  const parts = [
    section("task", task),
    ...(criteria.length > 0 ? [section("criteria", criteria.map((line) => `- ${line}`).join("\n"))] : []),
    section("answer_a", a),
    section("answer_b", b),
    ...(checks.length > 0 ? [section("checks", checkLines.join("\n"))] : []),
    WORDING.judge.format,
  ];
  return {
    system: WORDING.judge.system,
    messages: [{ role: "user", text: parts.join("\n\n") }],
    replySchema: VERDICT_SCHEMA,
  };
}

/** The last verdict in a reply: an earlier one may be quoted from an answer. */
function readVerdict(text: string): Omit<Judgement, "usage"> | undefined {
  for (const { winner, reasoning } of jsonObjectsIn(text).reverse()) {
    const named = typeof winner === "string" ? WINNERS.get(winner.trim().toLowerCase()) : undefined;
    if (named) return { winner: named, reasoning: typeof reasoning === "string" ? reasoning : "" };
  }
  return undefined;
}

/** A reply that was cut off may have got no further than such a quotation. */
function verdictOf({ text, finish }: ModelReply): ReturnType<typeof readVerdict> {
  return finish === "length" ? undefined : readVerdict(text);
}

export async function performJudge(model: Model, trial: JudgeTrial): Promise<Outcome<Judgement>> {
  const request = judgeRequest(trial);
  const usable = (reply: ModelReply): boolean => {
    const winner = verdictOf(reply)?.winner;
    return winner !== undefined && winner === (trial.control ?? winner);
  };
  let usage = NO_USAGE;
  for (let ask = 1; ; ask++) {
    // The request is repeated unchanged, so that the verdict is stored where a rerun looks first.
    const outcome = await model.generate(request, { run: trial.run, usable });
    if (!outcome.ok) return outcome;
    usage = addUsage(usage, outcome.value.usage);
    const verdict = verdictOf(outcome.value);
    if (verdict) return succeed({ ...verdict, usage });
    if (ask === ASKS) {
      return fail(
        "no-verdict",
        `${model.id} gave no verdict in ${ASKS} tries; it last said "${excerpt(outcome.value.text, 80)}". Name another --judge.`,
      );
    }
  }
}
