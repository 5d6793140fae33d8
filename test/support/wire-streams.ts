// Each function turns a whole reply into the events that its API would stream. An event with a `type` is sent under
// that name.
type Json = ReturnType<typeof JSON.parse>;

/** Two pieces, so that a client has to join them. */
function pieces(text: string): string[] {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")].filter(Boolean);
}

export function streamChat({ choices: [{ message, finish_reason }], usage, ...reply }: Json): Json[] {
  const head = { ...reply, object: "chat.completion.chunk" };
  const deltas = [
    { role: "assistant", content: "" },
    ...pieces(message.reasoning_content ?? "").map((piece) => ({ reasoning_content: piece })),
    ...pieces(message.content ?? "").map((content) => ({ content })),
    ...(message.tool_calls ?? []).flatMap((call: Json, index: number) => [
      { tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: "" } }] },
      ...pieces(call.function.arguments).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  return [
    ...deltas.map((delta) => ({ ...head, choices: [{ index: 0, delta, finish_reason: null }] })),
    { ...head, choices: [{ index: 0, delta: {}, finish_reason }] },
    { ...head, choices: [], usage },
    "[DONE]",
  ];
}

export function streamResponses(response: Json): Json[] {
  const started = { ...response, status: "in_progress", incomplete_details: null, output: [], usage: null };
  return [
    { type: "response.created", response: started },
    { type: "response.in_progress", response: started },
    ...response.output.flatMap((item: Json, output_index: number) => {
      const { empty, events } = itemEvents(item);
      return [
        { type: "response.output_item.added", output_index, item: { ...item, ...empty, status: "in_progress" } },
        ...events.map((event) => ({ ...event, type: `response.${event.type}`, item_id: item.id, output_index })),
        { type: "response.output_item.done", output_index, item },
      ];
    }),
    { type: `response.${response.status}`, response },
  ].map((event, sequence_number) => ({ ...event, sequence_number }));
}

function itemEvents(item: Json): { empty: Json; events: Json[] } {
  if (item.type === "custom_tool_call") return { empty: { input: "" }, events: [] };
  if (item.type === "function_call") {
    const deltas = pieces(item.arguments).map((delta) => ({ type: "function_call_arguments.delta", delta }));
    const done = { type: "function_call_arguments.done", name: item.name, arguments: item.arguments };
    return { empty: { arguments: "" }, events: [...deltas, done] };
  }
  const [field, partEvent, textEvent] =
    item.type === "reasoning"
      ? ["summary", "reasoning_summary_part", "reasoning_summary_text"]
      : ["content", "content_part", "output_text"];
  const [part] = item[field];
  const events = [
    { type: `${partEvent}.added`, part: { ...part, text: "" } },
    ...pieces(part.text).map((delta) => ({ type: `${textEvent}.delta`, delta })),
    { type: `${textEvent}.done`, text: part.text },
    { type: `${partEvent}.done`, part },
  ];
  return { empty: { [field]: [] }, events: events.map((event) => ({ ...event, [`${field}_index`]: 0 })) };
}

export function streamAnthropic({ content, stop_reason, usage, ...message }: Json): Json[] {
  return [
    {
      type: "message_start",
      message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
    },
    { type: "ping" },
    ...content.flatMap((block: Json, index: number) => {
      const { empty, deltas } = blockDeltas(block);
      return [
        { type: "content_block_start", index, content_block: { ...block, ...empty } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    }),
    { type: "message_delta", delta: { stop_reason, stop_sequence: null }, usage },
    { type: "message_stop" },
  ];
}

function blockDeltas(block: Json): { empty: Json; deltas: Json[] } {
  if (block.type === "text") {
    return { empty: { text: "" }, deltas: pieces(block.text).map((text) => ({ type: "text_delta", text })) };
  }
  if (block.type === "thinking") {
    const deltas = pieces(block.thinking).map((thinking) => ({ type: "thinking_delta", thinking }));
    const signed = { type: "signature_delta", signature: block.signature };
    return { empty: { thinking: "", signature: "" }, deltas: [...deltas, signed] };
  }
  const json = pieces(JSON.stringify(block.input));
  return { empty: { input: {} }, deltas: json.map((partial_json) => ({ type: "input_json_delta", partial_json })) };
}

export function streamGemini({ candidates: [{ content, finishReason }], ...reply }: Json): Json[] {
  const parts = content.parts.flatMap((part: Json) =>
    part.text && !part.thought && !part.thoughtSignature ? pieces(part.text).map((text) => ({ text })) : part,
  );
  return parts.map((part: Json, index: number) => ({
    ...reply,
    candidates: [
      { index: 0, content: { role: "model", parts: [part] }, ...(index === parts.length - 1 && { finishReason }) },
    ],
  }));
}
