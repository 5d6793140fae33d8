import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readContent } from "../../src/library/content.ts";
import { loadLibrary } from "../../src/library/library.ts";
import { columnDigest } from "../../src/score/staleness.ts";
import { runCli } from "../support/cli.ts";
import { commitAll, type Files, project, skillFile, writeFiles } from "../support/project.ts";
import { startScriptedServer } from "../support/scripted-server.ts";

const [ROOT, DIR] = ["CLAUDE_PLUGIN_ROOT", "CLAUDE_SKILL_DIR"].map((name) => `\${${name}}`);
const TASK = { prompt: "When is high water?", checks: [{ type: "contains", value: "six" }] };

function plugin(body: string, more: Files = {}, task: object = TASK) {
  return project({
    "skillgauge.yaml": "",
    "sea/.claude-plugin/plugin.json": { name: "sea" },
    "sea/skills/tides/SKILL.md": skillFile("tides", { body }),
    "sea/skills/tides/benchmarks/prompts.json": { tasks: [task] },
    "sea/shared/units.md": "Use fathoms.",
    "sea/shared/unused.md": "Unused.",
    ...more,
  });
}

async function read(root: string, runner?: string) {
  const library = await loadLibrary(root);
  const skill = library.skills.find(({ name }) => name === "tides")!;
  const content = readContent(library, skill);
  const paths = content.shared?.map(({ path }) => path);
  return { ...content, paths, uplift: columnDigest("uplift", skill, content, runner) };
}

test("a skill gets the files that it names, those that they name, and the folder of a pattern or a script", async () => {
  const root = plugin(`See ${ROOT}/shared/index.md. Fill ${ROOT}/forms/form-<port>.md and run "${ROOT}"/bin/run.py`, {
    "sea/shared/index.md": `Read ${ROOT}/shared/units.md and ${ROOT}/skills/charts/SKILL.md`,
    "sea/forms/form-dover.md": "",
    "sea/bin/run.py": "import helper",
    "sea/bin/helper.py": "",
    "sea/skills/charts/SKILL.md": skillFile("charts"),
  });
  expect(await read(root)).toMatchObject({
    paths: [
      "bin/helper.py",
      "bin/run.py",
      "forms/form-dover.md",
      "shared/index.md",
      "shared/units.md",
      "skills/charts/SKILL.md",
    ],
    hasScripts: true,
    diagnostics: [],
  });
});

test("never a suite, an ignored file, or what lies outside the plugin or the library, and it says so", async () => {
  const named = ["skills", "shared", "skills/tides/benchmarks/prompts.json", "../above.md"];
  const root = plugin(named.map((path) => `${ROOT}/${path}`).join(" "), {
    ".gitignore": "local.md",
    "above.md": "",
    "sea/shared/local.md": "",
  });
  symlinkSync(join(project({ "other.md": "" }), "other.md"), join(root, "sea/shared/outside.md"));
  symlinkSync("../skills/tides/benchmarks/prompts.json", join(root, "sea/shared/suite.json"));
  commitAll(root);
  const { paths, diagnostics } = await read(root);
  expect(paths).toEqual(["shared/units.md", "shared/unused.md"]);
  expect(diagnostics.map(({ code }) => code)).toEqual(["symlink-outside", "file-left-out", "file-left-out"]);
  expect(diagnostics[2]!.message).toContain("skills/tides/benchmarks/prompts.json, ../above.md");
});

test("only a file that the skill names makes its uplift stale, and none changes what is installed", async () => {
  const root = plugin(`Read ${ROOT}/shared/units.md`);
  const before = await read(root);
  writeFiles(root, { "sea/shared/unused.md": "Edited." });
  expect((await read(root)).uplift).toBe(before.uplift);
  writeFiles(root, { "sea/shared/units.md": "Use metres." });
  const after = await read(root);
  expect([after.uplift === before.uplift, after.digest === before.digest]).toEqual([false, true]);
});

test.for([
  ["It costs $5.00.", false],
  ["It costs five dollars.", true],
] as const)("under Claude Code, %s has the digest that it has under other runners: %s", async ([body, same]) => {
  const root = plugin(body);
  const [plain, codex, claude] = await Promise.all([undefined, "codex", "claude-code"].map((name) => read(root, name)));
  expect([codex!.uplift === plain!.uplift, claude!.uplift === plain!.uplift]).toEqual([true, same]);
});

test.for([[[]], [["ports.md"]]])(
  "the built-in runner's paths lead to the files, with the inputs %j",
  async ([inputs]) => {
    const own = { "sea/skills/tides/ports.md": "Dover.", "sea/skills/tides/benchmarks/ports.md": "An input." };
    const root = plugin(`<${ROOT}/shared/units.md> <${DIR}/ports.md>`, own, { ...TASK, files: inputs });
    const server = await startScriptedServer(({ system, messages }) => {
      const toolCalls = [...system.matchAll(/<(\S+)>/g)].map(([, path]) => ({ name: "read_file", input: { path } }));
      return messages.length === 1 && toolCalls.length > 0 ? { toolCalls } : { text: "At six." };
    });
    const flags = ["--model", "compat:m", "--base-url", server.baseUrl, "--judge", "none", "--only", "uplift"];
    expect((await runCli(["bench", ...flags, "--runs", "1"], { cwd: root })).code).toBe(0);
    const results = server.calls.flatMap(({ messages }) => messages.filter(({ role }) => role === "tool"));
    expect(results.map(({ text }) => text)).toEqual(
      ["Use fathoms.", "Dover."].map((text) => expect.stringContaining(text)),
    );
  },
);
