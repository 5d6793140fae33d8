import type { VNode } from "preact";
import { DEFAULT_RUNS, TRIGGER_TURNS } from "../src/core/protocol.ts";
import { FEWEST_PROMPTS, FEWEST_TASKS } from "../src/core/skill.ts";
import { figure } from "../src/core/text.ts";
import { CAVEATS } from "../src/score/caveats/kinds.ts";
import { FREE_TOKENS, SCORE_VERSION, WEIGHTS } from "../src/score/metrics.ts";
import { DEFAULT_MARGIN } from "../src/score/on-suite.ts";
import { TIERS } from "../src/score/words.ts";
import type { ErrorRate } from "../src/stats/error-rates.ts";
import { round1, roundBounds } from "../src/stats/round.ts";
import { type Tally, upliftInterval, upliftVerdict, winRate } from "../src/stats/uplift.ts";
import { useArrival } from "./arrival.ts";
import { Dash, Section, Table, UpliftCell, whole } from "./figures.tsx";
import { labelOf, TIER_RULES } from "./labels.tsx";
import type { Route } from "./route.ts";

const EXAMPLES: Tally[] = [
  { wins: 3, ties: 0, losses: 0 },
  { wins: 6, ties: 2, losses: 2 },
  { wins: 14, ties: 3, losses: 3 },
  { wins: 1, ties: 2, losses: 9 },
];

export function Method({ route, errorRates }: { route: Route; errorRates: ErrorRate[] }): VNode {
  useArrival(route, "Method");
  return (
    <article class="method">
      <div class="title">
        <h1>How skills are measured</h1>
        <p class="lead">
          A figure here was measured, or it is a dash with the reason. An outage, a time-out or an unreadable reply is
          never counted as a win, a loss or a miss.
        </p>
      </div>
      <Limits />
      <Score />
      <Verdicts errorRates={errorRates} />
      <Labels />
      <Section id="models" title="Models on tool use">
        <p>
          A model's score weighs four parts, averaged over the tasks: <b>validity</b> (its calls parse, name real tools
          and fit their schemas), <b>planning</b> (they come in the expected order), <b>correctness</b> (they are the
          expected tools, with the expected arguments) and <b>constraints</b> (they keep to the tools allowed).
        </p>
        <p>
          Beside the score, <b>task success</b> is how often running the calls gave the expected result, and{" "}
          <b>invented tools</b> is how often the model called a tool that does not exist.
        </p>
      </Section>
    </article>
  );
}

function Limits(): VNode {
  return (
    <Section id="limits" title="Before you compare two skills">
      <p>
        <b>Skills are measured on different suites.</b> Each brings its own tasks and prompts, usually from its author.
        A higher score means that a skill did better on its own suite, and not that it would beat another on the same
        work. Read the tasks, and see whether they are like yours.
      </p>
      <p>
        <b>Overlapping intervals do not rank.</b> Suites are small, so every figure is an estimate with a 95% interval.
        The table has to put one row above another; where their intervals overlap, do not take that order as a finding.
      </p>
      <p>
        <b>A result belongs to a profile</b>: one runner, one model, one judge and one grader. A skill that helps a
        small model may do nothing for a large one, so each profile has its own ranking and none are mixed.
      </p>
    </Section>
  );
}

function Score(): VNode {
  return (
    <Section id="score" title="The Skill Score">
      <p class="card formula">
        {WEIGHTS.uplift} × uplift + {WEIGHTS.trigger} × trigger accuracy + {WEIGHTS.efficiency} × efficiency
      </p>
      <p>
        This is version {SCORE_VERSION}. It needs all three figures, and a suite of at least {FEWEST_TASKS} tasks and{" "}
        {FEWEST_PROMPTS} prompts on each side. Installs are never part of it. A useless skill that is short and triggers
        perfectly scores about {100 - 50 * WEIGHTS.uplift}, so read the verdict first.
      </p>
      <h3>Uplift</h3>
      <p>
        The model does each task twice, with the same prompt, files and tools. One arm also has the skill. A judge reads
        both answers without knowing which is which, then again in the other order; the run is won or lost only if both
        orders agree. A task takes the outcome of more than half of its runs ({DEFAULT_RUNS} by default), or else is a
        tie. Uplift is 100 × (wins + ties ÷ 2) ÷ tasks. A judge that picks by position in over half of the runs gives no
        uplift at all. In a profile with no judge, the suite's mechanical checks decide instead.
      </p>
      <p>
        In a profile marked <b>by criterion</b>, the judge reads one answer at a time, without knowing its arm, and
        passes or fails it on each of the task's criteria. The arm that passes more, on average over all runs, wins the
        task.
      </p>
      <h3>Trigger accuracy</h3>
      <p>
        The model sees only names and descriptions: the skill's, and those of its nearest rivals. It gets prompts that
        should trigger the skill and prompts that should not, and has {TRIGGER_TURNS} turns to activate it. The figure
        is F1, which falls with every miss and every false alarm.
      </p>
      <h3>Context cost and efficiency</h3>
      <p>
        The cost is the length of the skill's body, at four characters a token. Efficiency is 100 up to{" "}
        {whole(FREE_TOKENS)} tokens, and halves each time the cost doubles beyond that. References load on demand, and
        do not count.
      </p>
    </Section>
  );
}

function Verdicts({ errorRates }: { errorRates: ErrorRate[] }): VNode {
  const tooFew = { message: "So few tasks cannot give a verdict with 80% power, however good the skill." };
  return (
    <>
      <Section id="verdict" title="The verdict">
        <p>
          A skill <b>helps</b> or <b>hurts</b> only when two things hold: an exact two-sided sign test on the untied
          tasks gives p ≤ 0.05, and the interval excludes 50. Anything else is <b>inconclusive</b>, which means that the
          suite could not tell, and not that the skill is useless. Tasks are counted, never their repeated runs.
        </p>
        <Table label="Examples of verdicts" columns={["For example", "Uplift and verdict"]}>
          {EXAMPLES.map((tally) => (
            <tr key={tally.wins}>
              <th scope="row">
                {tally.wins} won, {tally.ties} tied, {tally.losses} lost
              </th>
              <td class="c-uplift">
                <UpliftCell
                  value={round1(winRate(tally))}
                  interval={roundBounds(upliftInterval(tally))}
                  verdict={upliftVerdict(tally)}
                />
              </td>
            </tr>
          ))}
        </Table>
        <p>
          Uplift has Tango's score interval, with a continuity correction. That of F1 derives from an exact binomial
          interval, and the score's combines the two. They cover the luck of which tasks and prompts were written, and
          cannot cover a slanted suite or a mistaken judge.
        </p>
      </Section>
      <Section id="on-suite" title="The verdict on the suite">
        <p>
          The verdict above asks whether a skill helps on tasks like these, which takes at least six. A second asks only
          whether the difference on these very tasks is real, and counts runs. It is <b>better</b> or <b>worse</b> when
          p ≤ 0.05, and otherwise <b>the same</b> when its 95% interval lies within {DEFAULT_MARGIN} points of no
          difference. Scores are put to a permutation test within each task, and a judge's picks to a sign test.
        </p>
        <p>
          <b>“Better on these 4 tasks” does not mean “helps”.</b> A skill that helps half of all tasks and hurts the
          rest is often better or worse on a small suite, depending on which tasks were written. So this verdict bears
          on no tier and no score.
        </p>
      </Section>
      <Section id="error-rates" title="How often a verdict is wrong">
        <p>
          Computed when this page was built, by putting every possible result through the code that scores a skill. The
          first two figures are the worst case for 0–70% tied tasks. The last two are the smallest true uplift that is
          called “helps” with 80% power; an uplift above 85 leaves room for fewer than 30% ties.
        </p>
        <Table
          label="Error rates"
          columns={[
            "Tasks",
            ">Useless, but “helps”",
            ">Interval holds the truth",
            ">Detects, no ties",
            ">Detects, 30% ties",
          ]}
        >
          {errorRates.map(({ tasks, false_helps, coverage, detectable }) => (
            <tr key={tasks}>
              <th scope="row">{tasks}</th>
              <td class="number">{false_helps.toFixed(2)}%</td>
              <td class="number">{figure(coverage)}%</td>
              {[detectable.no_ties, detectable.some_ties].map((uplift, index) => (
                <td key={index} class="number">
                  {uplift === null ? <Dash reason={tooFew} /> : figure(uplift)}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      </Section>
    </>
  );
}

function Labels(): VNode {
  const terms = [
    [TIERS.core, TIER_RULES.core],
    [TIERS.verified, TIER_RULES.verified],
    [TIERS.community, TIER_RULES.community],
    ["provisional", "The tier's thresholds are met, on an inconclusive verdict."],
    ["unmeasured", "The tier rests on the maintainers' word, until the skill is first measured."],
    ["stale", "The skill or its suite changed after it was measured. The figure is withdrawn; its evidence stays."],
    ["partial", "A cut-down run, with fewer runs, tasks or prompts. It counts towards no tier."],
    ...Object.entries(CAVEATS).map(([code, { meaning }]) => [
      code,
      labelOf({ code, message: meaning.replaceAll("`", "") }).meaning,
    ]),
  ];
  return (
    <Section id="labels" title="Tiers and labels">
      <dl class="terms">
        {terms.map(([term, meaning]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </Section>
  );
}
