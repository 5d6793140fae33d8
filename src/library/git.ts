import { execFile, spawnSync } from "node:child_process";
import { devNull } from "node:os";
import { messageOf, SkillgaugeError } from "../core/errors.ts";
import { folderHolding } from "./discover/targets.ts";
import { isOutput, isOwnName, lineage, SITE_MARKER } from "./discover/tree.ts";

interface GitResult {
  ok: boolean;
  stdout: Buffer;
  /** Git's message, or why it could not be started. */
  stderr: string;
}

interface GitOptions {
  /** The transports that it may use, such as `https:ssh:file`. By default none, so a partial clone fetches nothing. */
  protocols?: string;
  signal?: AbortSignal;
}

interface SkillHistory {
  commit: string | null;
  updated: string | null;
  dirty: boolean | null;
}

export interface History {
  shallow: boolean;
  bySkill: Map<string, SkillHistory>;
}

const SETTINGS: [string, string][] = [
  ["core.hooksPath", devNull],
  ["core.fsmonitor", "false"],
  ["log.showSignature", "false"],
  ["log.follow", "false"],
  ["log.showRoot", "true"],
  ["submodule.recurse", "false"],
  ["gc.auto", "0"],
  ["maintenance.auto", "false"],
];
const NAMES_A_COMMAND =
  "^(filter\\..*|diff\\.(external|.*\\.(command|textconv))|tar\\..*\\.command|core\\.(sshcommand|askpass)|credential\\..*helper)$";
// A git hook that runs skillgauge exports these, and they would point every call at the hook's repository.
const INHERITED = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|OBJECT_DIRECTORY|EXTERNAL_DIFF)$/;
const MAX_OUTPUT = 1024 ** 3;
const LIST_IGNORED = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];

function environment(settings: [string, string][], protocols = ""): NodeJS.ProcessEnv {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));
  let count = Number(env.GIT_CONFIG_COUNT) || 0;
  for (const [key, value] of settings) {
    env[`GIT_CONFIG_KEY_${count}`] = key;
    env[`GIT_CONFIG_VALUE_${count++}`] = value;
  }
  const fixed = { GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", GIT_LITERAL_PATHSPECS: "1", LC_ALL: "C" };
  return { ...env, ...fixed, GIT_CONFIG_COUNT: String(count), GIT_ALLOW_PROTOCOL: protocols };
}

// Git before 2.31 reads no settings from the environment.
const FLAGS = ["--no-pager", ...SETTINGS.flatMap(([key, value]) => ["-c", `${key}=${value}`])];

function start(cwd: string, args: string[], env: NodeJS.ProcessEnv, signal?: AbortSignal): Promise<GitResult> {
  return new Promise((resolve) => {
    const options = { cwd, env, signal, encoding: "buffer", maxBuffer: MAX_OUTPUT } as const;
    execFile("git", [...FLAGS, ...args], options, (error, stdout, stderr) => {
      resolve({ ok: !error, stdout, stderr: stderr.toString().trim() || (error ? messageOf(error) : "") });
    }).stdin?.end();
  });
}

/** Runs git with every command that the repository's own configuration names turned off. It never rejects. */
export function runGit(cwd: string, args: string[], { protocols, signal }: GitOptions = {}): Promise<GitResult> {
  return start(cwd, args, environment(ownCommandsOff(cwd), protocols), signal);
}

/** Asked synchronously, so that the command which follows is running before the caller goes on to read files. */
function ownCommandsOff(cwd: string): [string, string][] {
  const query = [...FLAGS, "config", "-z", "--show-scope", "--name-only", "--get-regexp", NAMES_A_COMMAND];
  const { stdout } = spawnSync("git", query, { cwd, env: environment([]), encoding: "utf8", maxBuffer: MAX_OUTPUT });
  const listed = stdout?.split("\0") ?? [];
  const own = listed.filter((_, index) => index % 2 === 1 && /^(local|worktree)$/.test(listed[index - 1] ?? ""));
  return own.map((key) => [key, key.endsWith(".required") ? "false" : ""]);
}

/** The commit that a user's ref names. Pass on the result, never the ref, which could be read as an option. */
export async function resolveCommit(cwd: string, ref: string): Promise<string> {
  const result = ref.startsWith("-") ? null : await runGit(cwd, ["rev-parse", "--verify", `${ref}^{commit}`]);
  if (result?.ok) return result.stdout.toString().trim();
  const hint = "Name a branch, a tag or a commit of the library's repository.";
  throw new SkillgaugeError("unknown-ref", `"${ref}" is not a commit in ${cwd}.`, hint);
}

/** The untracked paths below a folder that git ignores, or the reason why git cannot tell. It runs no filter. */
export function listIgnored(cwd: string): Set<string> | string {
  const options = { cwd, env: environment([]), encoding: "utf8", maxBuffer: MAX_OUTPUT } as const;
  const result = spawnSync("git", [...FLAGS, ...LIST_IGNORED], options);
  if (result.status !== 0) return result.error ? "git could not be started" : (result.stderr.split("\n")[0] ?? "");
  return pathsIn(result.stdout);
}

/** The same while the caller does other work; `undefined` if git cannot tell. */
export async function listIgnoredMeanwhile(cwd: string): Promise<Set<string> | undefined> {
  const { ok, stdout } = await start(cwd, LIST_IGNORED, environment([]));
  return ok ? pathsIn(stdout.toString()) : undefined;
}

function pathsIn(listing: string): Set<string> {
  return new Set(listing.split("\0").map((path) => path.replace(/\/$/, "")));
}

export async function isShallow(root: string): Promise<boolean> {
  if (folderHolding(root, [".git"]) === null) return false;
  const { stdout } = await start(root, ["rev-parse", "--is-shallow-repository"], environment([]));
  return stdout.toString().startsWith("true");
}

/**
 * Each skill's last commit, from one pass over the history. `null` outside git. Finding what is dirty means looking at
 * every file, so without `withDirty` it is left unknown.
 */
export async function readHistory(
  library: { root: string; skills: { id: string }[] },
  withDirty = true,
): Promise<History | null> {
  const { root, skills } = library;
  if (folderHolding(root, [".git"]) === null) return null;
  const format = "--format=%x00%x00%H %ct %P";
  const env = environment(ownCommandsOff(root));
  const git = (...args: string[]): Promise<GitResult> => start(root, args, env);
  const [place, log, status] = await Promise.all([
    git("rev-parse", "--is-shallow-repository", "--show-prefix"),
    git("log", "-z", format, "--name-only", "--no-renames", "--no-relative", "-c", "--", "."),
    withDirty
      ? git("status", "-z", "--porcelain", "--no-renames", "-uall", "--ignore-submodules=all", "--", ".")
      : null,
  ]);
  if (!place.ok || status?.ok === false) return null;
  const [isCut, prefix = ""] = place.stdout.toString().split("\n");
  const shallow = isCut === "true";
  const bySkill = new Map<string, SkillHistory>(
    skills.map(({ id }) => [id, { commit: null, updated: null, dirty: withDirty ? false : null }]),
  );
  const sites = new Set<string>();
  const touched = (file: string): SkillHistory[] => {
    const path = file.slice(prefix.length);
    const [top = ""] = path.split("/", 1);
    if (!file.startsWith(prefix) || isOwnName(top) || isOutput(path) || top === ".skillgauge") return [];
    const folders = lineage(path);
    return folders.some((folder) => sites.has(folder)) ? [] : folders.flatMap((folder) => bySkill.get(folder) ?? []);
  };
  const changes = (status?.stdout.toString() ?? "")
    .split("\0")
    .filter(Boolean)
    .map((entry) => entry.slice(3));
  const history = log.stdout.toString();
  for (const file of history.includes(SITE_MARKER) ? [...changes, ...history.split(/[\0\n]/)] : changes) {
    if (file.endsWith(`/${SITE_MARKER}`)) sites.add(file.slice(prefix.length, file.lastIndexOf("/")));
  }
  for (const file of changes) for (const skill of touched(file)) skill.dirty = true;
  let pending = bySkill.size;
  for (const [, commit = "", seconds, parents, files = ""] of history.matchAll(COMMIT)) {
    // The oldest commit of a shallow clone seems to add every file, so it dates nothing.
    const date = new Date(shallow && !parents ? Number.NaN : Number(seconds) * 1000);
    const updated = Number.isNaN(date.getTime()) ? null : date.toISOString().slice(0, 10);
    for (const file of files.replace(/^[\0\n]+/, "").split("\0")) {
      for (const skill of file === "" ? [] : touched(file)) {
        if (skill.commit !== null) continue;
        Object.assign(skill, { commit, updated });
        pending--;
      }
    }
    if (pending === 0) break;
  }
  return { shallow, bySkill };
}

// No path is empty, so two NULs and a hash can only start a commit.
const COMMIT = /\0\0([0-9a-f]{40,64}) (\d*) ([0-9a-f ]*)(.*?)(?=\0\0[0-9a-f]{40,64} \d* |$)/gs;
