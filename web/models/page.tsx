import type { VNode } from "preact";
import type { Catalog } from "../../src/catalog/schema.ts";
import { figure, plural } from "../../src/core/text.ts";
import { MODELS_SCRIPT, type ModelsDetail, modelsStamp } from "../../src/publish/site/data.ts";
import { useArrival } from "../arrival.ts";
import type { Build } from "../build.ts";
import { Digest } from "../evidence/evidence.tsx";
import { Estimate, IntervalBar, Message, Notice, Section, Table } from "../figures.tsx";
import { attemptCaveat, CaveatTag } from "../labels.tsx";
import { useLoaded } from "../load.ts";
import { href, type Route } from "../route.ts";
import { Empty } from "../shell.tsx";
import { Failures } from "./failures.tsx";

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

type ModelRanking = Catalog["models"][number] & Partial<ModelsDetail["rankings"][number]> & { number: number };

/** Full runs come first. `number` is a ranking's place in the catalog, by which links name it. */
function rankingsOf({ models }: Catalog, detail?: ModelsDetail): ModelRanking[] {
  return models
    .map((ranking, index) => ({ ...ranking, ...detail?.rankings[index], number: index + 1 }))
    .sort((a, b) => Number(Boolean(a.cut_from)) - Number(Boolean(b.cut_from)) || b.tasks - a.tasks);
}

export function Models({ build, route }: { build: Build; route: Route }): VNode {
  const { boot, catalog, data } = build;
  const { value, error } = useLoaded(
    async () => rankingsOf(catalog, await data<ModelsDetail>(MODELS_SCRIPT, modelsStamp(boot.version, catalog))),
    [build],
  );
  const rankings = error ? rankingsOf(catalog) : value;
  useArrival(route, "Models on tool use", rankings !== undefined);
  if (catalog.models.length === 0) {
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
          Figures run from 0 to 100, with 95% intervals.{" "}
          <a href={href("/method", { profile: route.query.get("profile"), at: "models" })}>What they mean</a>
        </p>
      </div>
      {error && <Notice title="The evidence is missing.">{error} Reload the page to try again.</Notice>}
      {rankings?.map((ranking) => (
        <TaskSet key={ranking.number} ranking={ranking} />
      ))}
    </>
  );
}

function TaskSet({ ranking }: { ranking: ModelRanking }): VNode {
  const {
    task_set: set,
    mode,
    protocol_version: protocol,
    tasks,
    entries,
    cut_from: whole,
    kinds,
    failed,
    number,
  } = ranking;
  return (
    <Section
      id={`set-${number}`}
      title={`${set.name}: ${MODES[mode]}${whole ? `, first ${tasks} of ${plural(whole, "task")}` : ""}`}
      lead={
        <>
          {plural(tasks, "task")} (<Digest value={set.digest} />
          ), protocol {protocol}. Only models in the same table compare.
        </>
      }
    >
      {whole && (
        <Notice title="Partial.">
          <Message text="These scores do not compare with a full run's. Run `skillgauge agentic` without `--limit`." />
        </Notice>
      )}
      <Table stacked label={`Ranking ${number}: ${set.name}`} columns={COLUMNS}>
        {entries.map((entry) => (
          <ModelRow key={entry.model} entry={entry} />
        ))}
      </Table>
      {kinds && kinds.length > 0 && (
        <div class="kinds">
          <h3>By kind of task</h3>
          <Table
            label={`Ranking ${number} by kind of task`}
            columns={["Kind", ">Tasks", ...entries.map(({ model }) => `>${model}`)]}
          >
            {kinds.map(({ tag, tasks: count, figures }) => (
              <tr key={tag}>
                <th scope="row">{tag}</th>
                <td class="number">{count}</td>
                {figures.map(({ score, interval }, index) => (
                  <td key={index} class="number">
                    <Estimate value={score} interval={interval} />
                  </td>
                ))}
              </tr>
            ))}
          </Table>
        </div>
      )}
      {failed &&
        entries.map(({ model, runs }, index) => (
          <Failures key={model} model={model} failed={failed[index] ?? null} tasks={tasks} runs={runs} />
        ))}
    </Section>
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
