import type { VNode } from "preact";
import type { Catalog } from "../src/catalog/schema.ts";
import { figure, plural } from "../src/core/text.ts";
import { Digest } from "./evidence/evidence.tsx";
import { Estimate, IntervalBar, Section, Table } from "./figures.tsx";
import { attemptCaveat, CaveatTag } from "./labels.tsx";
import { href, type Route, useArrival } from "./route.ts";
import { Empty } from "./shell.tsx";

const MODES = { plan: "plans written as JSON", native: "native tool calls" };

const COLUMNS = [
  "Model",
  "Score",
  ">Validity",
  ">Planning",
  ">Correctness",
  ">Constraints",
  ">Task success",
  ">Invented tools",
  "Measured",
];

export function Models({ catalog: { models }, route }: { catalog: Catalog; route: Route }): VNode {
  useArrival(route, "Models on tool use");
  if (models.length === 0) {
    return (
      <Empty title="No model is scored yet">
        This page ranks models on tool use. Run <code>skillgauge agentic --model MODEL</code>, and build the site again.
      </Empty>
    );
  }
  return (
    <>
      <div class="title">
        <h1>Which models use tools well?</h1>
        <p class="lead">
          Each model gets the same tasks and tools, and its calls are scored against the expected ones with no judge.
          Figures run from 0 to 100, with 95% intervals. <a href={href("/method", { at: "models" })}>What they mean</a>
        </p>
      </div>
      {models.map(({ task_set: set, mode, protocol_version: protocol, tasks, entries }, index) => (
        <Section
          key={index}
          id={`set-${index + 1}`}
          title={`${set.name}: ${MODES[mode]}`}
          lead={
            <>
              {plural(tasks, "task")} (<Digest value={set.digest} />
              ), protocol {protocol}. Only models in the same table compare.
            </>
          }
        >
          <Table stacked label={`Ranking ${index + 1}: ${set.name}`} columns={COLUMNS}>
            {entries.map((entry) => (
              <ModelRow key={entry.model} entry={entry} />
            ))}
          </Table>
        </Section>
      ))}
    </>
  );
}

function ModelRow({ entry }: { entry: Catalog["models"][number]["entries"][number] }): VNode {
  const { unparsed_tasks: unparsed, cut_off_tasks: cutOff, unmeasured } = entry;
  const caveats = [
    attemptCaveat(entry.attempts),
    unparsed > 0 && {
      label: `${unparsed} unparsed`,
      meaning: `In ${plural(unparsed, "task")} a reply held no plan, which scores 0.`,
    },
    cutOff > 0 && {
      label: `${cutOff} cut off`,
      meaning: `In ${plural(cutOff, "task")} a reply ran into the output limit.`,
    },
  ].filter((caveat) => caveat !== false);
  return (
    <tr>
      <th scope="row">
        <div class="named">
          {entry.model}
          {caveats.map((caveat) => (
            <CaveatTag key={caveat.label} {...caveat} />
          ))}
        </div>
      </th>
      <td class="c-uplift">
        <div class="uplift">
          <Estimate value={entry.score} interval={entry.interval} />
          <IntervalBar value={entry.score} interval={entry.interval} />
        </div>
      </td>
      {[entry.validity, entry.planning, entry.skill_correctness, entry.constraint_adherence].map((value, index) => (
        <td key={index} class="number">
          {figure(value)}
        </td>
      ))}
      <td class="number">
        <Estimate value={entry.task_success} interval={entry.task_success_interval} reason={unmeasured.task_success} />
      </td>
      <td class="number">
        <Estimate
          value={entry.hallucination_rate}
          interval={entry.hallucination_rate_interval}
          reason={unmeasured.hallucination_rate}
        />
      </td>
      <td class="tight">
        {entry.measured_at.slice(0, 10)} <small class="line">{plural(entry.runs, "run")} a task</small>
      </td>
    </tr>
  );
}
