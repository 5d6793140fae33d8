// Graders of what the agent did: its tool calls, the skills that it loaded, how it ended, and commands run after it.

import { isObject } from "../../../core/json.ts";
import { commonToolName } from "../../../core/tool-names.ts";
import type { Field } from "../../parse/field.ts";
import { unsupported } from "../losses.ts";
import { type Grader, type GraderContext, type Grading, named } from "./grading.ts";
import { isRunnable, textsOf } from "./text.ts";

const ONE_SKILL = "Remove it: an arm holds one skill at most.";

/** Only the arm with the skill can load it, so that is a label for the prompt and no check. */
function addSkillCall(
  field: Field,
  pattern: string | undefined,
  called: boolean,
  into: Grading,
  context: GraderContext,
): void {
  into.routed = true;
  const names = pattern?.match(/[\p{L}\d][\p{L}\d_-]*/gu) ?? [];
  if (pattern === undefined || names.some(context.isOwnSkill)) into.activation = called;
  else if (called) unsupported(field, `A call of another skill (${pattern})`, ONE_SKILL);
}

interface Call {
  tool?: string;
  pattern?: string;
}

export function addCall(
  field: Field,
  { tool, pattern }: Call,
  called: boolean,
  into: Grading,
  context: GraderContext,
): void {
  if (tool && commonToolName(tool) === "activate_skill") addSkillCall(field, pattern, called, into, context);
  else if (!pattern || isRunnable(field, pattern))
    into.checks.push({
      type: called ? "tool_called" : "tool_not_called",
      ...(tool && { tool }),
      ...(pattern && { pattern }),
    });
}

function addTools(names: Field, called: boolean, into: Grading, context: GraderContext): void {
  for (const tool of new Set(textsOf(names))) addCall(names, { tool }, called, into, context);
}

function toolCalled(called: boolean): Grader {
  return (config, into, context) => {
    const call = { tool: config.get("tool").text(), pattern: config.get("pattern").text() };
    if (call.tool || call.pattern || !config.has("text", "description")) addCall(config, call, called, into, context);
  };
}

/** Of `claude plugin eval`. */
const toolUsed: Grader = (config, into, context) => {
  const call = { tool: config.get("tool").text(), pattern: config.get("input_match").text() };
  const [min = 1, max] = [config.get("min").count(), config.get("max").count()];
  const isLabel = commonToolName(call.tool ?? "") === "activate_skill";
  if (isLabel || config.get("arm").value === "both") config.get("arm").word();
  if (isLabel || max === 0 || min > 0) addCall(config, call, max !== 0, into, context);
  if (!isLabel && (min > 1 || (max ?? 0) > 0)) unsupported(config, "A count of tool calls");
};

/** The tools that a pattern such as `(?i)^(bash|pwsh)$` lists, each once. `undefined` if it is no such list. */
function toolsIn(pattern: string): string[] | undefined {
  const list = pattern.replace(/^(\(\?i\))?\^?(\((\?:)?)?|\)?\$?$/g, "");
  return /^[\w|-]+$/.test(list) ? [...new Set(list.split("|").map(commonToolName))] : undefined;
}

/** Vally's lists of required and disallowed calls. `tool` is the one that its entries mean, if they name none. */
function callLists(tool?: string): Grader {
  return (config, into, context) => {
    for (const [key, called] of [
      ["required", true],
      ["disallowed", false],
    ] as const) {
      for (const item of config.get(key).each()) {
        const isMap = isObject(item.value);
        const name = isMap ? item.get("name").text() : tool ? undefined : item.text();
        const tools = name === undefined ? [tool] : toolsIn(name);
        const inputs = isMap
          ? [item.get("command"), item.get("path"), ...item.get("args").children()]
          : tool
            ? [item]
            : [];
        const [pattern, ...more] = inputs.flatMap((input) => input.word() ?? []);
        if (!tools || more.length > 0 || (called && tools.length > 1))
          unsupported(item, "A condition on one of several tools, or on several arguments at once,");
        else for (const each of tools) addCall(item, { tool: each, pattern }, called, into, context);
      }
    }
  };
}

/** Names the skills that a case needs besides its own. */
export function refuseOtherSkills(list: Field, { isOwnSkill }: GraderContext): void {
  const others = list
    .each()
    .flatMap((item) => item.word() ?? [])
    .filter((name) => !isOwnSkill(name));
  if (others.length > 0) unsupported(list, `The need for other skills (${others.join(", ")})`, ONE_SKILL);
}

/** That another skill stays unloaded is true of every trial. */
const skillInvocation: Grader = (config, into, context) => {
  const [required, disallowed] = [
    config.get("required", "required_skills"),
    config.get("disallowed", "forbidden_skills"),
  ];
  const [isRequired, isDisallowed] = [required, disallowed].map((list) => textsOf(list).some(context.isOwnSkill));
  into.routed = true;
  for (const key of ["mode", "allow_extra"]) config.get(key).accept();
  if (isRequired || isDisallowed) into.activation = isRequired;
  if (!required.present && !disallowed.present) unsupported(config, "A grader of skill calls that names no skill");
  else if (into.activation !== false) refuseOtherSkills(required, context);
};

function skillLoaded(called: boolean): Grader {
  return (config, into, context) =>
    addSkillCall(config, config.get("skill", "skill_name", "value").word(), called, into, context);
}

const actionSequence: Grader = (config, into, context) => {
  const actions = config.get("expected_actions");
  addTools(actions, true, into, context);
  const mode = config.get("matching_mode");
  if (mode.word() !== "any_order_match" && (actions.each().length > 1 || mode.value === "exact_match"))
    unsupported(mode, "The order of tool calls");
};

export const behavior: Grader = (config, into, context) => {
  addTools(config.get("expect_tools", "required_tools"), true, into, context);
  addTools(config.get("reject_tools", "forbidden_tools"), false, into, context);
};

export function addFinished(into: Grading): void {
  if (!into.checks.some(({ type }) => type === "finished")) into.checks.push({ type: "finished" });
}

export const ACTION_GRADERS: [string, Grader][] = [
  ...named("tool_called", toolCalled(true)),
  ...named("tool_not_called", toolCalled(false)),
  ...named("tool_used", toolUsed),
  ...named("tool_calls", callLists()),
  ...named("shell_command_invoked", callLists("run_command")),
  ...named("skill_invocation", skillInvocation),
  ...named("skill_loaded skill_activated skill_triggered skill_invoked skill_used", skillLoaded(true)),
  ...named(
    "skill_not_loaded skill_not_activated skill_not_triggered skill_not_invoked skill_not_used",
    skillLoaded(false),
  ),
  ...named("action_sequence", actionSequence),
  ...named("behavior tool_constraint", behavior),
  ...named("finished completed exit_success task_completed", (_, into) => void into.checks.push({ type: "finished" })),
  ...named("command command_succeeds run_command", (config, into) => {
    for (const run of textsOf(config.get("run", "command"))) into.checks.push({ type: "command", run });
  }),
];
