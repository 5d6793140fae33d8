import type { Adapter, ListingLoss } from "../agents/adapter.ts";
import { type Agent, type AgentContext, type AgentSpec, credentialsFor, findAgent, probeOf } from "../agents/agent.ts";
import { agentFailure } from "../agents/failures.ts";
import { refusedWrites } from "../agents/refusals.ts";
import type { ReadyAgent } from "../agents/run.ts";
import { asInstallable, hasUnconfinableHook, listingSkills, runsCommands } from "../agents/skills.ts";
import { adaptSetup } from "../agents/workspace.ts";
import { billed, type Failed, fail, type Outcome, succeed } from "../core/outcome.ts";
import { ANSWER_TURNS, TRIGGER_TURNS } from "../core/protocol.ts";
import { isConversation } from "../core/skill.ts";
import type { AnswerTrial, TriggerResult, TriggerTrial } from "../core/trial.ts";
import { MAX_REPLY_CHARACTERS } from "../models/whole-reply.ts";
import { BUILTIN_TOOLS } from "../tools/builtins.ts";
import { openSandbox } from "../workspace/sandbox/sandbox.ts";
import { machineView, type ViewContext } from "../workspace/sandbox/view.ts";
import { runWithWholePrompt, sentIfCut } from "./agent-prompt.ts";
import { taskMessage } from "./answer.ts";
import { withPrepared } from "./prepared.ts";
import type { ResultOf, Runner, Trial } from "./runner.ts";
import { NO_COMMANDS, suiteCommands } from "./suite-commands.ts";
import { userOf } from "./user.ts";

type Context = AgentContext & ViewContext & { timeoutMs: number };
type Shell = { shell?: boolean; suiteCommands?: boolean; setupNetwork?: boolean };

/** Throws if the agent is missing or not signed in. */
export async function openAgent(spec: AgentSpec, context: Context): Promise<ReadyAgent> {
  const agent = await findAgent(spec, context);
  const credentials = credentialsFor(agent, context.env);
  const own = await agent.adapter.ownSandbox?.(probeOf(agent, context));
  const view = own ? await machineView(context) : null;
  view?.toolchains.push(...(own ?? []));
  return { agent, credentials, view, env: context.env, signal: context.signal, timeoutMs: context.timeoutMs };
}

/** A real agent, started anew for each trial. */
export async function agentRunner(
  spec: AgentSpec & Shell,
  context: Context & { onClose(close: () => void): void },
): Promise<Runner> {
  const ready = await openAgent(spec, context);
  const { adapter } = ready.agent;
  const sandbox = spec.suiteCommands || (spec.shell && !adapter.ownSandbox) ? await openSandbox(context) : undefined;
  const options = { ...context, network: spec.setupNetwork, adapt: (folder: string) => adaptSetup(adapter, folder) };
  const commands = sandbox ? suiteCommands(sandbox, options) : NO_COMMANDS;
  const loss = (await adapter.listingLoss?.(probeOf(ready.agent, context))) ?? (() => []);
  return async (trial, _model, player) => {
    if (trial.kind === "trigger") return runTrigger(ready, trial, loss);
    if (trial.kind === "agentic") return fail("no-runner", "Only the builtin runner performs tool-use tasks.");
    const start = answerObstacle(adapter, trial, spec.shell === true) ?? (await commands.start(trial));
    if (!start.ok) return start;
    const { skill, mocks, maxTurns, replies = [], inspection } = trial;
    const answer = await runWithWholePrompt(ready, {
      kind: "answer",
      prompt: taskMessage(trial),
      ...start.value,
      given: skill ? asInstallable(skill) : undefined,
      sandbox: adapter.ownSandbox ? undefined : sandbox,
      mocks,
      maxTurns,
      ...(isConversation(trial) && {
        user: userOf(trial, player),
        maxMessages: maxTurns ?? ANSWER_TURNS + replies.length,
      }),
      ...(inspection && { inspect: (workspace, written) => commands.inspect(trial, workspace, start.value, written) }),
    });
    return withPrepared(answer, trial, start.value);
  };
}

async function runTrigger(
  ready: ReadyAgent,
  { prompt, listing, target }: TriggerTrial,
  loss: ListingLoss,
): Promise<Outcome<TriggerResult>> {
  const { agent, credentials } = ready;
  const skills = listingSkills(listing);
  const names = new Map(skills.map(({ name }, index) => [name, listing[index]?.name ?? name]));
  const activated = new Set(
    skills.filter(({ name }) => agent.adapter.loads?.(prompt, name)).map(({ name }) => names.get(name)),
  );
  let turns = 0;
  let refused: string | undefined;
  const outcome = await runWithWholePrompt(ready, {
    kind: "trigger",
    prompt,
    skills,
    watch(event) {
      if (event.type === "turn") turns++;
      if (turns > TRIGGER_TURNS) return true;
      if (event.type === "skill" && event.refused === undefined) activated.add(names.get(event.name));
      else if (event.type === "skill" && names.get(event.name) === target) refused = event.refused;
      return activated.has(target);
    },
  });
  if (!outcome.ok) return outcome;
  const fired = activated.delete(target);
  if (!fired && refused !== undefined) {
    const otherwise = { code: "tool-denied", what: `did not let the model load ${target}` };
    return billed(
      agentFailure(agent, credentials, { message: refused, code: otherwise.code, otherwise }),
      outcome.value.usage,
    );
  }
  const listed = skills.find(({ name }) => names.get(name) === target);
  const renamed =
    listed && listed.name !== target ? [`Not every agent accepts its name, so it was listed as ${listed.name}.`] : [];
  const { usage, served, warnings } = outcome.value;
  return succeed({
    fired,
    rivals: [...activated].filter((name) => name !== undefined),
    ...(served && { served }),
    usage,
    warnings: [...warnings, ...renamed, ...(listed ? loss(listed, skills) : [])],
  });
}

/** Whether a result can be believed. One that an earlier release stored may hide a fault that a trial now reports. */
export function isSound({ name, adapter }: Agent, trial: Trial, result: ResultOf<Trial>): boolean {
  // Without its log, which also names the model, Codex may have been stopped within its first reply.
  if ("fired" in result) return name !== "codex" || result.fired || "served" in result || result.usage.input !== null;
  if (trial.kind !== "answer" || !("text" in result && "files" in result) || name === "command") return true;
  const given = trial.skill ? asInstallable(trial.skill) : undefined;
  return (
    result.text.length <= MAX_REPLY_CHARACTERS &&
    sentIfCut({ prompt: taskMessage(trial), given }, result.usage) === null &&
    refusedWrites(adapter, result.transcript ?? []).every((warning) => result.warnings?.includes(warning))
  );
}

/** Why this agent may not be given this trial, if it may not. */
export function answerObstacle(
  { title, settingsFiles, hookVariables }: Adapter,
  { files, tools, skill }: Pick<AnswerTrial, "files" | "tools" | "skill">,
  shell: boolean,
): Failed | null {
  const foreign = tools.find((tool) => !BUILTIN_TOOLS.some((name) => name === tool));
  if (foreign)
    return fail(
      "unknown-tool",
      `A task asks for the tool skill ${foreign}, and a real agent holds only its own tools. Use --runner builtin.`,
    );
  const settings = files.find(({ path }) => settingsFiles?.test(path));
  if (settings)
    return fail(
      "unsafe-input",
      `${title} would read a task's input file ${settings.path} as its own settings. Give the file another name.`,
    );
  const given = skill && hookVariables ? asInstallable(skill) : null;
  if (given && hasUnconfinableHook(given))
    return fail(
      "unsafe-hook",
      `The skill has a hook that ${title} would run outside the sandbox. Only a hook of type command, with no args, can be measured.`,
    );
  if (given && !shell && runsCommands(given))
    return fail(
      "needs-shell",
      `The skill has hooks or inline commands, which ${title} runs when it loads. Add --shell to run them in the sandbox.`,
    );
  return null;
}
