import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { describeDiagnostic } from "../core/diagnostic.ts";
import { decode } from "../core/encoding.ts";
import { messageOf, SkillgaugeError } from "../core/errors.ts";
import { excerpt, plural } from "../core/text.ts";
import { libraryAround } from "../library/config.ts";
import { loadSkills, readSources } from "../tools/load.ts";
import { LOCK_FILE } from "../tools/lock.ts";
import { findLock, type Lock, readLock } from "../tools/lockfile.ts";
import { Registry } from "../tools/registry.ts";
import { relock } from "../tools/relock.ts";
import type { SkillContext } from "../tools/skill.ts";
import { missingGrants, type ToolsetPlace } from "../tools/toolset.ts";
import { verifyLock } from "../tools/verify.ts";
import { EXIT, type ExitCode } from "./exit.ts";
import { type GrantOptions, grantsFrom } from "./grant-options.ts";
import { table } from "./table.ts";
import { NEWLINE, note, noteFailure, print, printJson, warn } from "./terminal.ts";

interface Flags extends GrantOptions {
  out?: string;
  json?: boolean;
}

export async function list(flags: Flags): Promise<void> {
  const registry = await open(flags);
  const { skills: pins } = registry.toLock();
  const manifests = registry.listNames().map((name) => registry.get(name).manifest);
  if (flags.json) {
    const tools = manifests.map(({ name, version, description, tags = [], permissions = {}, ...schemas }) => ({
      name,
      version,
      description,
      tags,
      permissions,
      checksum: pins[name]?.checksum,
      input_schema: schemas.inputSchema,
      output_schema: schemas.outputSchema ?? null,
    }));
    return printJson({ schema_version: 1, tools });
  }
  const rows = manifests.map((manifest) => [
    manifest.name,
    manifest.version,
    Object.keys(manifest.inputSchema.properties ?? {}).join(", "),
    excerpt(manifest.description, 70),
    missingGrants(manifest).join(" "),
  ]);
  const titles = ["Tool", "Version", "Input", "Description", ...(rows.some((row) => row[4]) ? ["Needs"] : [])];
  print(table(titles, rows));
}

export async function run(name: string, json: string, flags: Flags & { dir: string }): Promise<ExitCode> {
  const registry = await open(flags);
  const { manifest } = registry.get(name);
  const input = parseInput(json === "-" ? decode(await buffer(process.stdin)) : json);
  const output = await registry.run(manifest.name, input, contextIn(flags.dir));
  if (flags.json) printJson({ schema_version: 1, ...output });
  else if (!output.success) noteFailure("failed", `${output.error}`);
  else {
    // The text is the result that was asked for, so it keeps its lines.
    const text = typeof output.data === "string" ? output.data : JSON.stringify(output.data, null, 2);
    print(text.replace(/\r?\n$/, "").replace(/\r?\n/g, NEWLINE));
  }
  return output.success ? EXIT.done : EXIT.failed;
}

export async function lock(flags: Flags & { mode?: Lock["mode"] }): Promise<ExitCode> {
  const place = placeOf(flags);
  const result = await relock(place, flags.mode);
  for (const { message, fix } of result.refused) noteFailure("refused", message, fix);
  for (const name of result.dropped) warn(`${name} is no longer registered, and was dropped from the lock.`);
  if (result.lock && flags.out === undefined && place.out !== place.root) {
    warn(`bench, agentic and check read the lock at the library's root, ${place.root}.`);
  }
  if (flags.json) printJson({ schema_version: 1, ...result });
  else if (result.lock) print(`Locked ${counted(result.lock)} in ${result.file} (${result.lock.mode}).`);
  return result.lock ? EXIT.done : EXIT.failed;
}

export async function verify(flags: Flags): Promise<ExitCode> {
  const place = placeOf(flags);
  const file = findLock(place.root, place.out) ?? join(place.out, LOCK_FILE);
  const locked = readLock(file);
  const diagnostics = await verifyLock(place);
  if (flags.json) printJson({ schema_version: 1, file, mode: locked.mode, diagnostics });
  else if (diagnostics.length === 0) print(`${counted(locked)} match ${file}.`);
  else
    print(diagnostics.map((diagnostic) => `${diagnostic.severity}: ${describeDiagnostic(diagnostic)}`).join(NEWLINE));
  return diagnostics.some(({ severity }) => severity === "error") ? EXIT.failed : EXIT.done;
}

export async function mcp(flags: Flags & { dir: string }): Promise<void> {
  const [registry, context] = [await open(flags), contextIn(flags.dir)];
  const { mcpServer } = await import("../tools/mcp.ts");
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(() => mcpServer(registry, context), { onerror: ({ message }) => warn(excerpt(message, 200)) });
  note(`Serving ${plural(registry.listNames().length, "tool skill")} on stdio, in ${context.workingDirectory}.`);
}

function placeOf({ out = "." }: Flags): ToolsetPlace {
  const { root, config } = libraryAround(".");
  return { root, out: resolve(out), files: config.tools };
}

/** The library's tool skills, checked against its lock, if it has one, in that lock's mode. */
async function open(flags: Flags): Promise<Registry> {
  const { root, out, files } = placeOf(flags);
  const path = findLock(root, out);
  const locked = path === undefined ? undefined : readLock(path);
  const options = { lock: locked, grants: grantsFrom(flags), out: flags.out === undefined ? root : out };
  const registry = new Registry(await loadSkills(readSources(root, files), options), locked, warn);
  registry.finalize();
  return registry;
}

function contextIn(dir: string): SkillContext {
  if (statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    return { workingDirectory: resolve(dir), runId: "tools" };
  throw new SkillgaugeError("path-not-found", `${dir} is not a folder.`, "Name an existing one with --dir.");
}

function parseInput(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    const hint = `Give one object, quoted for the shell, such as '{"path": "notes.txt"}'.`;
    throw new SkillgaugeError("invalid-input", `The input is not JSON: ${messageOf(error)}.`, hint);
  }
}

function counted({ skills }: Lock): string {
  return plural(Object.keys(skills).length, "tool skill");
}
