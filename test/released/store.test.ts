import { expect, test } from "vitest";
import { NO_SANDBOX } from "../support/agents.ts";
import { CLI } from "../support/cli.ts";
import { project } from "../support/project.ts";
import { jsonAt, resultOf, rowsOf, writtenAgain } from "./expected.ts";
import { library, run } from "./harness.mjs";

test.for(rowsOf("runs/from-store.jsonl"))(
  "$name gives the released figures and digests from the released store alone",
  async (released, { skip }) => {
    skip(NO_SANDBOX && released.args.includes("--shell"));
    const cwd = library(project(), "trials.db");
    const result = await run(CLI, released.args, cwd);
    expect(result).toMatchObject(resultOf(released));
    expect(result).toMatchObject({ code: 0, json: { calls: { made: 0 } } });
    for (const path of released.wrote) expect(jsonAt(cwd, path), path).toMatchObject(writtenAgain(path));
  },
);
