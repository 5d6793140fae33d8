import type { VNode } from "preact";
import type { TriggerFigures } from "../../src/core/measurement.ts";
import { figure, plural } from "../../src/core/text.ts";
import type { SkillReport } from "../../src/experiments/bench/report.ts";
import { FREE_TOKENS, WEIGHTS } from "../../src/score/metrics.ts";
import { noEffectNote } from "../../src/score/need-words.ts";
import { isDecisive, type Verdicts, verdictLines } from "../../src/score/verdict-words.ts";
import { armNames, isVersion } from "../../src/score/words.ts";
import { Dash, Estimate, IntervalBar, Message, range, whole } from "../figures.tsx";

/** A skill's current figures, from the catalog or from a run. */
export interface Result
  extends Pick<
    SkillReport,
    "skill_score" | "skill_score_interval" | "context_tokens" | "efficiency" | "unmeasured" | "on_suite"
  > {
  trigger: TriggerFigures | null;
  uplift: Verdicts["uplift"] | null;
}

export function VerdictCard({ result, against }: { result: Result; against: string }): VNode {
  const { uplift, on_suite: suite, unmeasured } = result;
  if (!uplift) {
    return (
      <div class="card verdict">
        <h2>No verdict</h2>
        <p>
          <Message text={unmeasured.quality_uplift?.message ?? "Uplift was not measured."} />
        </p>
      </div>
    );
  }
  const other = armNames(against).baseline;
  // The sentence opens with the verdict itself, which makes the heading.
  const [sentence, ...others] = verdictLines({ ...result, uplift }, isVersion(against) ? other : against);
  const tone =
    uplift.verdict === "inconclusive" && against !== "self" && isDecisive(suite) ? suite.verdict : uplift.verdict;
  const [, heading = "The noise floor", rest = sentence] =
    against === "self" ? [] : (/^(.*?)[.:] (.*)$/s.exec(sentence) ?? []);
  return (
    <div class={`card verdict ${tone}`}>
      <h2>{heading}</h2>
      {[rest, ...others].map((line) => (
        <p key={line}>{line}</p>
      ))}
      <div class="gauge">
        <p>
          Uplift <b>{figure(uplift.win_rate)}</b> <small>95% interval {range(uplift.interval)}</small>
        </p>
        <IntervalBar value={uplift.win_rate} interval={uplift.interval} verdict={uplift.verdict} />
        <div class="ends">
          <span>0 · always worse</span>
          <span>50 · {against === "none" ? "no effect" : `as good as ${other}`}</span>
          <span>100 · always better</span>
        </div>
      </div>
    </div>
  );
}

/** How the three figures add up to the score. */
export function ScoreCard({ result }: { result: Result }): VNode {
  const {
    skill_score: score,
    skill_score_interval: interval,
    uplift,
    trigger,
    unmeasured,
    context_tokens: tokens,
  } = result;
  const noEffect = noEffectNote({ verdict: uplift?.verdict ?? null, on_suite: result.on_suite });
  const parts = [
    {
      key: "uplift",
      name: "Uplift",
      value: uplift?.win_rate,
      interval: uplift?.interval,
      reason: unmeasured.quality_uplift,
      note: uplift && `${uplift.wins} won, ${uplift.ties} tied, ${uplift.losses} lost`,
      weight: WEIGHTS.uplift,
    },
    {
      key: "trigger",
      name: "Trigger accuracy",
      value: trigger?.f1,
      interval: trigger?.interval,
      reason: unmeasured.trigger_accuracy,
      note: trigger && `${trigger.false_negatives} missed, ${plural(trigger.false_positives, "false alarm")}`,
      weight: WEIGHTS.trigger,
    },
    {
      key: "efficiency",
      name: "Efficiency",
      value: result.efficiency,
      interval: null,
      reason: unmeasured.efficiency,
      note: tokens !== null && `${plural(tokens, "token")}; full marks up to ${whole(FREE_TOKENS)}`,
      weight: WEIGHTS.efficiency,
    },
  ];
  return (
    <div class="card score">
      <h2>
        Skill Score {score === null ? <Dash reason={unmeasured.skill_score} /> : <b>{figure(score)}</b>}{" "}
        <small>{interval ? `95% interval ${range(interval)}` : unmeasured.skill_score?.message}</small>
      </h2>
      {score !== null && noEffect && <p class="no-effect-note">{noEffect.sentence}</p>}
      {score !== null && interval && (
        <div class="sum" aria-hidden="true">
          <div class="stack">
            {parts.map(({ key, value, weight }) => (
              <i key={key} class={`part-${key}`} style={{ width: `${weight * (value ?? 0)}%` }} />
            ))}
          </div>
          <IntervalBar value={score} interval={interval} />
        </div>
      )}
      <table aria-label="How the score adds up">
        <thead>
          <tr>
            <th scope="col">Part</th>
            <th scope="col" class="number">
              Figure
            </th>
            <th scope="col" class="number">
              Weight
            </th>
            {score !== null && (
              <th scope="col" class="number">
                Points
              </th>
            )}
          </tr>
        </thead>
        <tbody>
          {parts.map(({ key, name, note, weight, ...estimate }) => (
            <tr key={key}>
              <th scope="row">
                <i class={`swatch part-${key}`} />
                {name}
                <small>{note || <Message text={estimate.reason?.message ?? ""} />}</small>
              </th>
              <td class="number">
                <Estimate {...estimate} />
              </td>
              <td class="number">× {weight}</td>
              {score !== null && <td class="number">{(weight * (estimate.value ?? 0)).toFixed(2)}</td>}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
