import { expect, test } from "vitest";
import { project } from "../../test/support/project.ts";
import { findAgent } from "./agent.ts";
import { runAgent } from "./run.ts";

/** Runs an answer trial in a `--command` that runs `script` and then answers "Done.". */
async function answer(script: string, credentials = {}, env = {}) {
  const cwd = project({
    "agent.mjs": `
      import fs from "node:fs";
      const print = (event) => console.log(JSON.stringify(event));
      const text = (text) => print({ type: "text", text });
      const use = (input, text) => {
        print({ type: "tool_call", tool: "t", input });
        print({ type: "tool_result", tool: "t", text });
      };
      ${script};
      print({ type: "answer", text: "Done." });`,
  });
  const context = { env, cwd, signal: new AbortController().signal };
  const agent = await findAgent({ runner: "command", command: `'${process.execPath}' agent.mjs` }, context);
  const outcome = await runAgent(
    { ...context, agent, credentials, timeoutMs: 60_000, view: null },
    { kind: "answer", prompt: "Go.", files: [{ path: "old.txt", content: "old", encoding: "utf8" }] },
  );
  if (!outcome.ok) throw new Error(outcome.failure.message);
  return outcome.value;
}

test("records what came before the answer, with stable paths", async () => {
  const { transcript, deleted } = await answer(`
    text("First."); text(" ");
    use({ path: process.cwd() + "/old.txt" }, process.env.HOME + " " + process.env.TMPDIR);
    fs.rmSync("old.txt");
    text("Nearly."); text("Done.")`);
  expect(transcript).toEqual([
    { role: "assistant", text: "First." },
    { role: "assistant", tool: "t", text: '{"path":"old.txt"}' },
    { role: "tool", tool: "t", text: "~ $TMPDIR" },
    { role: "assistant", text: "Nearly." },
  ]);
  expect(deleted).toEqual(["old.txt"]);
});

test("a command that reports nothing has no transcript, and one that reports only its answer has an empty one", async () => {
  expect(await answer('print({ type: "turn" })')).not.toHaveProperty("transcript");
  expect(await answer('text("Done.")')).toMatchObject({ transcript: [], deleted: [] });
});

test("removing the workspace deletes every input file", async () => {
  expect((await answer("fs.rmSync(process.cwd(), { recursive: true })")).deleted).toEqual(["old.txt"]);
});

test("no credential is recorded: escaped, inside another, in a proxy's address or across a cut", async () => {
  const { transcript } = await answer(
    `const { KEY, AUTH, https_proxy } = process.env;
    use({ KEY }, JSON.parse(AUTH).vendor.key + " " + https_proxy);
    use({}, "x".repeat(19_990) + KEY)`,
    { KEY: 'dummy"key-for-tests', AUTH: '{"vendor":{"key":"dummy-token-inside-the-file"}}' },
    { https_proxy: "http://user:dummy-password@proxy.invalid" },
  );
  expect(transcript?.map(({ text }) => text.replace(/^x+/, ""))).toEqual([
    '{"KEY":"[key]"}',
    "[key] http://[key]@proxy.invalid",
    "{}",
    "[key]",
  ]);
});

test("no credential is in the answer or a written file, text or binary, and a region is no credential", async () => {
  const { text, files, warnings } = await answer(
    `const { KEY, AWS_REGION } = process.env;
    fs.writeFileSync("a.txt", "é " + KEY + " " + AWS_REGION);
    fs.writeFileSync("b.bin", Buffer.concat([Buffer.from([0, 255]), Buffer.from(KEY)]));
    print({ type: "answer", text: "It is " + KEY });
    process.exit()`,
    { KEY: "dummy-key-for-tests", AWS_REGION: "eu-west-1" },
  );
  expect(text).toBe("It is [key]");
  expect(files.map(({ content }) => content)).toEqual(["é [key] eu-west-1", btoa("\0\xff[key]")]);
  expect(warnings).toEqual([expect.stringContaining("one of your keys")]);
});

test("a long trial is cut with marks, and fits a queue's message even where JSON escapes every character", async () => {
  const { transcript = [], warnings } = await answer(
    'for (let n = 0; n < 1100; n++) use({ n }, "\\0".repeat(n < 20 ? 25_000 : 300))',
  );
  expect(transcript[1]?.text).toBe(`${"\0".repeat(20_000)}\n[5,000 more characters left out]`);
  expect(transcript.slice(-3).map(({ text }) => text)).toEqual([
    '{"n":999}',
    `${"\0".repeat(200)}\n[100 more characters left out]`,
    "[200 more entries left out]",
  ]);
  expect(JSON.stringify(transcript).length).toBeLessThan(4 * 2 ** 20);
  expect(warnings).toEqual(["An answer made too many tool calls to record them all."]);
});
