import type { VNode } from "preact";
import { figure, plural } from "../../src/core/text.ts";
import type { FailedTask } from "../../src/publish/site/data.ts";
import { Text } from "../evidence/answer.tsx";

interface Props {
  model: string;
  failed: FailedTask[] | null;
  tasks: number;
  runs: number;
}

/** The tasks that a model got wrong, the worst first, with the calls that were expected and those that it made. */
export function Failures({ model, failed, tasks, runs }: Props): VNode {
  if (!failed) return <p class="footnote">The tasks of {model} could not be read. Build the site again.</p>;
  if (failed.length === 0) return <p class="footnote">{model} got every task right.</p>;
  return (
    <details class="more failures">
      <summary>
        {model} lost points on {failed.length} of {plural(tasks, "task")}
      </summary>
      {failed.map(({ id, task, tags, score, failed_runs: wrong, expected, worst }) => (
        <div key={id} class="card task">
          <h3>
            {id} <span class="tag loss">{figure(score)} of 100</span>{" "}
            <small>
              {[...tags, ...(runs > 1 ? [`wrong in ${wrong} of ${runs} runs; the worst is shown`] : [])].join(" · ")}
            </small>
          </h3>
          <Text text={task} />
          <div class="pair">
            <div class="answer">
              <h4>Expected</h4>
              {expected ? <Calls calls={expected} /> : <p class="remark">This result did not record them.</p>}
            </div>
            <div class="answer">
              <h4>Actual</h4>
              {worst.actions ? <Calls calls={worst.actions} /> : <Text text={worst.replies.join("\n\n")} />}
              {!worst.actions && <p class="remark">The reply held no plan.</p>}
              {worst.cut_off && <p class="remark">The reply ran into the output limit.</p>}
              {worst.success === false && worst.actions && <p class="remark">It did not give the expected result.</p>}
            </div>
          </div>
        </div>
      ))}
    </details>
  );
}

function Calls({ calls }: { calls: NonNullable<FailedTask["worst"]["actions"]> }): VNode {
  if (calls.length === 0) return <p class="remark">No call.</p>;
  const lines = calls.map(({ skill, input, error }) =>
    [`${skill}(${JSON.stringify(input ?? {}, null, 2)})`, ...(error ? [`  failed: ${error}`] : [])].join("\n"),
  );
  return <Text text={lines.join("\n")} code />;
}
