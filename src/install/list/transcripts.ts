import { join, resolve } from "node:path";
import { isObject, type JsonObject, tryParseJson } from "../../core/json.ts";
import type { AgentName } from "../agents.ts";
import { objectAt, textsIn } from "../loaded/settings.ts";

/** One loading of a skill. A resumed session repeats its earlier events, under the same `id`. */
export interface Activation {
  id: string;
  folder: string;
  time: number;
}

interface TranscriptFormat {
  /** Under the agent's own folder. */
  folders: string[];
  /** Gives what reads one file, line by line. A line is parsed only if its text shows that it may be a skill's event. */
  reader(home: string): (line: string) => Activation[];
}

const CLAUDE_MARK = "Base directory for this skill: ";
const CODEX_MENTION = /^<skill>\s*<name>.*<\/name>\s*<path>(.*)[/\\]SKILL\.md<\/path>/;
/** A command that prints files, with its arguments. Editing or searching a skill is no use of it. */
const PRINTS = /(?<![\w./-])(?:cat|head|tail|nl|less|bat|sed(?! -i)|Get-Content)\s[^;&|>\n]{0,2000}/g;
const SKILL_PATH =
  /(?<=')([^'\n]+)[/\\]SKILL\.md(?=')|(?<=")([^"\n]+)[/\\]SKILL\.md(?=\\?")|(?<=\s)([^\s"']+)[/\\]SKILL\.md/g;

function eventIn(line: string): JsonObject {
  const event = tryParseJson(line);
  return isObject(event) ? event : {};
}

function textsOf(content: unknown): string[] {
  return [content].flat().flatMap((part) => textsIn(isObject(part) ? part.text : part));
}

export const TRANSCRIPTS: Partial<Record<AgentName, TranscriptFormat>> = {
  // It adds this message whether the model or the user chose the skill, and only if the skill did load.
  "claude-code": {
    folders: ["projects"],
    reader: () => (line) => {
      if (!line.includes(CLAUDE_MARK)) return [];
      const event = eventIn(line);
      const time = Date.parse(String(event.timestamp));
      return textsOf(event.type === "user" ? objectAt(event, "message").content : [])
        .filter((text) => text.startsWith(CLAUDE_MARK))
        .map((text) => ({
          id: String(event.uuid ?? time),
          folder: text.slice(CLAUDE_MARK.length).split("\n")[0] ?? "",
          time,
        }));
    },
  },
  // It has no tool for skills: the model prints the file, perhaps in parts, or `$name` puts it in a message.
  codex: {
    folders: ["sessions", "archived_sessions"],
    reader(home) {
      let [cwd, turn] = [home, ""];
      return (line) => {
        const isContext = /"type":\s?"(?:turn_context|session_meta)"/.test(line.slice(0, 200));
        if (!isContext && !line.includes("SKILL.md")) return [];
        const event = eventIn(line);
        const payload = objectAt(event, "payload");
        if (isContext) [cwd, turn] = [String(payload.cwd ?? cwd), String(payload.turn_id ?? event.timestamp)];
        if (event.type !== "response_item") return [];
        const time = Date.parse(String(event.timestamp));
        const input = eventIn(String(payload.arguments));
        const base = resolve(cwd, textsIn(input.workdir)[0] ?? ".");
        return skillsRead(payload, input).map((path) => ({
          id: turn || String(time),
          folder: /^(~|\$HOME)\//.test(path) ? join(home, path.slice(path.indexOf("/"))) : resolve(base, path),
          time,
        }));
      };
    },
  },
};

function skillsRead(item: JsonObject, input: JsonObject): string[] {
  if (item.type === "message")
    return item.role === "user" ? textsOf(item.content).flatMap((text) => CODEX_MENTION.exec(text)?.[1] ?? []) : [];
  const command = textsIn(
    item.name === "exec" ? item.input : (input.cmd ?? input.command ?? objectAt(item, "action").command),
  );
  return (command.join(" ").match(PRINTS) ?? []).flatMap((printing) =>
    [...printing.matchAll(SKILL_PATH)].flatMap(([, single, double, bare]) => single ?? double ?? bare ?? []),
  );
}
