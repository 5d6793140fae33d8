import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../src/core/package.ts";
import { activate, kindOf, promptOf } from "./planted.ts";
import { git, project, writeFiles } from "./project.ts";
import { startScriptedServer } from "./scripted-server.ts";

export const TUTORIAL_SKILL = "ticket-titles/SKILL.md";

/** Runs skillgauge in a folder, rejects unless it exits 0, and gives its output. */
type Skillgauge = (args: string[], cwd: string) => Promise<string>;

/** Does what docs/tutorial.md says, after installing. It gives each command's output, and the lines that the page shows. */
export async function followTutorial(skillgauge: Skillgauge) {
  const page = readFileSync(packagePath("docs/tutorial.md"), "utf8");
  const root = project();
  const steps: { command: string; output: string; shown: string[] }[] = [];
  for (const [, file, language, text] of page.matchAll(/(?:`([\w./-]+)`:\n\n)?^```(\w+)\n(.*?)^```/gms)) {
    if (file) writeFiles(root, { [file]: text });
    for (const [, before, after] of language === "diff" ? text.matchAll(/^-(.*\n)\+(.*\n)/gm) : []) {
      const path = join(root, TUTORIAL_SKILL);
      writeFileSync(path, readFileSync(path, "utf8").replace(before, after));
    }
    for (const step of language === "console" ? text.split(/^\$ /m).slice(1) : []) {
      const [command, ...shown] = step.trimEnd().split("\n");
      const [program, ...args] = command.split(" ");
      if (program === "git") git(root, args);
      else steps.push({ command, output: await skillgauge(args, root), shown });
    }
  }
  return { root, steps };
}

/** Puts a scripted model, which follows the skill's example, in place of the embedded one. */
export async function onScriptedModel(skillgauge: Skillgauge): Promise<Skillgauge> {
  const server = await startScriptedServer((call) => {
    if (kindOf(call) !== "trigger") return { text: /^BUG\(search\).*/m.exec(call.system)?.[0] ?? "It is broken" };
    const asked = /^Use the (\S+) skill/.exec(promptOf(call))?.[1];
    return asked || /\bbug\b|ticket/.test(promptOf(call)) ? activate(asked ?? "ticket-titles") : { text: "No." };
  });
  const flags = ["--model", "compat:m", "--base-url", server.baseUrl, "--judge", "none"];
  return (args, cwd) => skillgauge(args[0] === "check" ? args : [...args, ...flags], cwd);
}
