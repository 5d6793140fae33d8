import { expect, test } from "vitest";
import { project } from "../../../test/support/project.ts";
import type { Catalog } from "../../catalog/schema.ts";
import { modelDetails } from "./models.ts";

test("a result that went after the catalog was made has unknown failures, not none", async () => {
  const ranking = { mode: "plan", task_set: { name: "own", digest: "d" }, entries: [{ model: "compat:m" }] };
  const [details] = await modelDetails({ models: [ranking] } as Catalog, project());
  expect(details).toMatchObject({ kinds: [], failed: [null] });
});
