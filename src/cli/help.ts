import type { Command } from "commander";
import { packagePath } from "../core/package.ts";

/** The commands by job, in the order that `--help` shows them, each with an example. */
const JOBS: Record<string, Record<string, string>> = {
  "Write a skill:": {
    check: "check my-skill",
    draft: "draft my-skill --model ollama:qwen3:8b",
    bench: "bench my-skill --model ollama:qwen3:8b",
    ablate: "ablate my-skill --model ollama:qwen3:8b --write",
    tune: "tune my-skill --model ollama:qwen3:8b --write",
    import: "import my-skill-workspace",
  },
  "Run a library:": {
    catalog: "catalog --verdict same",
    site: "site --dest public",
    serve: "serve --open",
    worker: "worker --queue redis://127.0.0.1:6379",
  },
  "Use skills:": {
    list: "list --usage --outdated",
    add: "add https://example.com/skills pdf --global",
    update: "update --dry-run",
    remove: "remove pdf",
    verify: "verify",
  },
  "Test a model:": {
    audit: "audit --judge ollama:qwen3:8b",
    agentic: "agentic --model ollama:qwen3:8b --mode native",
    tools: "tools list",
  },
};

/** Headings for the flags of a command that has too many for one list. */
const MANY_FLAGS = 20;
const FLAG_GROUPS: Record<string, RegExp> = {
  "Models and runners:": /^--(model|judge|writer|base-url|price|header|command|runner|grader|fallback)/,
  "Permissions:": /^--(shell|setup-network|allow-)/,
  "Comparing and gating:": /^--(against|changed|gate|min-|fail-on|margin)/,
  "Cost and speed:": /^--(dry-run|effect|max-calls|max-cost|yes|fresh|concurrency|timeout|queue|shard)/,
  "Output:": /^--(verbose|markdown|junit|html|open|out|json)$/,
};

/** Groups the commands and their flags, and gives each command its example. */
export function addHelp(program: Command): void {
  const examples = new Map<Command, string>();
  for (const [job, commands] of Object.entries(JOBS)) {
    for (const [name, line] of Object.entries(commands)) {
      const command = program.commands.find((each) => each.name() === name);
      if (!command) throw new Error(`There is no command called ${name}.`);
      examples.set(command, `skillgauge ${line}`);
      command.helpGroup(job).addHelpText("after", `\nExample:\n  skillgauge ${line}`);
      for (const option of command.options.length > MANY_FLAGS ? command.options : [])
        option.helpGroup(
          Object.keys(FLAG_GROUPS).find((group) => FLAG_GROUPS[group]?.test(option.long ?? "")) ?? "Options:",
        );
    }
  }
  program
    .configureHelp({
      visibleCommands: () => [...examples.keys()],
      subcommandTerm: (command) => command.name(),
      subcommandDescription: (command) => `${command.description()}\n$ ${examples.get(command)}`,
    })
    .addHelpText(
      "after",
      `\nA command's flags: skillgauge COMMAND --help\nThe tutorial: ${packagePath("docs/tutorial.md")}`,
    );
}
