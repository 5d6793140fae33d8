// For models with no tool calls of their own. One prompt has the model name a tool or "answer". A second has it write
// the tool's input, or the answer from a chat that holds none of the examples below.
import { canonicalJson } from "../../core/json.ts";
import type { Message, ModelRequest, ToolSpec } from "../../core/model.ts";
import type { Answer, Chat, ReplyContext, ToolFormat, Turn } from "./chat.ts";
import { writeJson } from "./json.ts";
import { inputVariants } from "./schema.ts";

const EXAMPLE_MENU = `Tools:
- get_weather: Get the weather in a city.
- open_file: Open a file by its name.
- tax-forms: Fill in tax returns. Use for questions about taxes.
- save_file: Save text in a file.
- garden-care: Look after plants. Use for questions about gardening.`;

/** A user's turn and the tool that it needs, if any. */
type Example = [string, string | null];

const EXAMPLES: Example[] = [
  ["Request: Is it raining in Oslo?", "get_weather"],
  ["Result of get_weather: Light rain, 9 degrees.", null],
  ["Request: Write a changelog entry for a fix to the file upload page.", null],
  ["Request: My tomato leaves are turning yellow. What should I do?", "garden-care"],
  ["Request: Here is my code:\n\nconst data = open(path);\nsave(data);\n\nWrite a comment that describes it.", null],
  ["Request: Put my list in a file called list.txt.", "save_file"],
  ["Request: Give me a query that counts the rows of a table.", null],
  ["Request: Can I deduct my home office this year?", "tax-forms"],
];

/** Tools that take free input draw in every writing task, unless this comes straight after them. */
const COUNTER_EXAMPLE: Example = ["Request: Write a slogan for a bakery.", null];

/**
 * "answer" is the one entry that the examples also show, and models favour a label that they have seen.
 * Against a menu of names, this offset puts SmolLM2-360M's threshold between requests
 * that ask for an entry and unrelated ones.
 */
const EXAMPLE_BIAS = -3.2;

/** One entry of the menu. With `input`, choosing it settles the whole call. */
interface Option {
  label: string;
  tool: ToolSpec;
  input?: object;
}

export const PROMPTED_TOOLS: ToolFormat = { chat, answerWithTools };

/** Calls are left out, because a small model would imitate them. Their results join the user's turn. */
function chat({ system, messages }: ModelRequest): Chat {
  const turns: Turn[] = system ? [{ role: "system", content: system }] : [];
  for (const message of messages) {
    if (message.role === "assistant" && message.toolCalls.length > 0) continue;
    const turn: Turn =
      message.role === "tool"
        ? { role: "user", content: resultsOf(message) }
        : { role: message.role, content: message.text };
    const last = turns.at(-1);
    if (last?.role === turn.role) last.content += `\n\n${turn.content}`;
    else turns.push(turn);
  }
  return { messages: turns };
}

async function answerWithTools(request: ModelRequest, { start, limit, textLimit }: ReplyContext): Promise<Answer> {
  const options = menuOf(request);
  let none = "answer";
  while (options.some(({ label }) => label === none)) none += "_directly";
  const messages = routingTurns(request, options, none);
  const completion = await start({ messages });
  const labels = [...options.map(({ label }) => label), none].map((label) => `Tool: ${label}`);
  const index = await completion.choose(
    labels,
    options.every(({ input }) => input) ? { text: ` ${none}`, logit: EXAMPLE_BIAS } : undefined,
  );
  completion.add(labels[index] ?? "");
  const option = options[index];
  const answer = async (): Promise<Answer> => ({
    text: request.brief ? "" : (await (await start(chat(request))).prose(textLimit - completion.tokens)).text,
    calls: [],
  });
  if (!option) return answer();
  const { name, inputSchema } = option.tool;
  const call = async (input: unknown): Promise<Answer> =>
    hasCalled(request, name, input) ? answer() : { text: "", calls: [{ name, input }] };
  if (option.input) return call(option.input);
  const asked = request.messages.findLast((message) => message.role === "user")?.text ?? "";
  const question = `The input of ${name} has this schema: ${JSON.stringify(inputSchema)}\n\nGive the input as JSON, with the values for this request: ${asked}`;
  const filling = await start({
    messages: [...messages, { role: "assistant", content: `Tool: ${name}` }, { role: "user", content: question }],
  });
  return call(await writeJson(filling, inputVariants(inputSchema), limit - completion.tokens));
}

/** A small model that repeats a call goes on repeating it until its turns run out, and never answers. */
function hasCalled({ messages }: ModelRequest, name: string, input: unknown): boolean {
  const earlier = messages.flatMap((message) => (message.role === "assistant" ? message.toolCalls : []));
  return earlier.some((call) => call.name === name && canonicalJson(call.input) === canonicalJson(input));
}

/**
 * A tool whose whole input is one of the names that the system prompt describes is offered as those names. A small
 * model can tell that one of them fits a request, but not that the tool which takes them does.
 */
function menuOf({ system = "", tools = [] }: ModelRequest): Option[] {
  const taken = new Set(tools.map(({ name }) => name));
  return tools.flatMap((tool): Option[] => {
    const [variant] = inputVariants(tool.inputSchema);
    const [property, another] = variant?.kind === "object" ? variant.properties : [];
    const values = property?.value().map((value): unknown => value.kind === "literal" && JSON.parse(value.json)) ?? [];
    const labels = values.filter((value) => typeof value === "string");
    const described =
      labels.length === values.length && labels.every((text) => system.includes(text) && !taken.has(text));
    if (!property?.required || another || !described) return [{ label: tool.name, tool }];
    for (const label of labels) taken.add(label);
    return labels.map((label) => ({ label, tool, input: { [property.name]: label } }));
  });
}

function routingTurns({ system, messages }: ModelRequest, options: Option[], none: string): Turn[] {
  const own = `- ${none}: Write the reply yourself: a message, note, summary, explanation, formula, code or any other text.`;
  const rule = `Name the tool that the request needs, or "${none}" if it needs none.`;
  const shown = ([content, label]: Example): Turn[] => [
    { role: "user", content },
    { role: "assistant", content: `Tool: ${label ?? none}` },
  ];
  const free = options.filter(({ input }) => !input).map(({ tool }) => `- ${tool.name}: ${tool.description}`);
  const lines = system?.split("\n") ?? [];
  if (free.length > 0) lines.push("", "Tools:", ...free, own);
  else
    lines.splice(
      lines.findIndex((line) => options.some(({ label }) => line.includes(label))),
      0,
      own,
    );
  const history = messages.map((message): Turn => {
    if (message.role === "user") return { role: "user", content: `Request: ${message.text}` };
    if (message.role === "tool") return { role: "user", content: resultsOf(message) };
    const labels = message.toolCalls.map(({ name, input }) => {
      const same = (option: Option): boolean => JSON.stringify(option.input) === JSON.stringify(input);
      return options.find((option) => option.tool.name === name && same(option))?.label ?? name;
    });
    return { role: "assistant", content: `Tool: ${labels.join(", ") || none}` };
  });
  return [
    { role: "system", content: `${EXAMPLE_MENU}\n${own}\n${rule}` },
    ...EXAMPLES.flatMap(shown),
    { role: "system", content: [...lines, rule].join("\n").trimStart() },
    ...(free.length > 0 ? shown(COUNTER_EXAMPLE) : []),
    ...history,
  ];
}

function resultsOf({ results }: Message & { role: "tool" }): string {
  return results.map(({ name, text }) => `Result of ${name}: ${text}`).join("\n");
}
