import { isDeepStrictEqual } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { CLI } from "../support/cli.ts";
import { project } from "../support/project.ts";
import type { Json } from "../support/wires.ts";
import { resultOf, rowsOf } from "./expected.ts";
import { library, listen, run } from "./harness.mjs";

const EXCHANGES = rowsOf("requests.jsonl.gz");

test.for(rowsOf("runs/from-nothing.jsonl"))("$name sends the released requests, each as often", async (released) => {
  const unsent = EXCHANGES.filter(({ name }) => name === released.name).flatMap(({ path, body, replies }) =>
    replies.map((reply: Json) => ({ request: { path, body }, reply })),
  );
  const unknown: Json[] = [];
  const server = await listen(0, (request: Json) => {
    const index = unsent.findIndex((exchange) => isDeepStrictEqual(exchange.request, request));
    if (index >= 0) return unsent.splice(index, 1)[0].reply;
    unknown.push(request);
  });
  onTestFinished(server.close);

  // A new draft also has the model review it. Without that, it sends what the release sent.
  const args = released.name === "draft" ? [...released.args, "--no-review"] : released.args;
  const result = await run(CLI, args, library(project()), { server: server.url });
  // Set side by side so that a failure shows what changed. A request in both lists would have been matched.
  expect(unknown[0]).toEqual(unsent[0]?.request);
  expect(result).toMatchObject(resultOf(released));
});
