import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Env } from "../../core/environment.ts";
import { isInside } from "../../core/files.ts";
import { capture, findProgram, searchPath } from "../process.ts";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/opt/homebrew"];
const MAC_SYSTEM = [
  "/System/Library",
  "/System/Cryptexes",
  "/Library/Developer",
  "/Library/Frameworks",
  "/Library/Fonts",
];
const SYSTEM_PATH = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"];
/** The rest of /etc may hold keys, which root could read. */
const SETTINGS =
  /^(?:alternatives|ld[.-].*|fonts|passwd|group|localtime|os-release|mime\.types|magic|papersize|(?:python|perl|java|libreoffice|ImageMagick|ghostscript|texmf|matplotlib).*)$/;

/** What a command with the network needs to find a host and trust it. */
export const NETWORK_SETTINGS = [
  "/etc/hosts",
  "/etc/resolv.conf",
  "/etc/nsswitch.conf",
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/pki/tls/certs",
  "/etc/pki/ca-trust/extracted",
  "/etc/ca-certificates/extracted",
];

export interface ViewContext {
  env: Env;
  signal: AbortSignal;
  /** Folders that no command may see, even inside a system folder: the library and the output. */
  hidden?: string[];
}

/** What a command may read of this machine. Where two of these paths nest, the deeper one decides. */
export interface View {
  system: string[];
  /** The user's Node.js and Python, which version managers keep in the home folder. */
  toolchains: string[];
  masked: string[];
  /** The commands' PATH. */
  path: string;
}

export async function machineView({ env, signal, hidden = [] }: ViewContext): Promise<View> {
  const settings = readdirSync("/etc").flatMap((name) => (SETTINGS.test(name) ? [`/etc/${name}`] : []));
  const system = [...SYSTEM, ...MAC_SYSTEM, ...settings].filter((path) => existsSync(path));
  const prefixes = [...(await pythonPrefixes(env, signal)), dirname(dirname(realpathSync(process.execPath)))];
  const secret = [env.HOME ?? homedir(), ...hidden]
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path));
  // A prefix may be the home folder itself, so only the parts that hold programs are shown.
  const toolchains = [...new Set(prefixes)]
    .filter((prefix) => prefix !== "/" && prefix !== "/usr")
    .flatMap((prefix) => ["bin", "lib", "lib64", "pyvenv.cfg"].map((part) => join(prefix, part)))
    .filter((path) => existsSync(path));
  return {
    system,
    toolchains,
    masked: [...new Set(secret)].filter((path) =>
      [...system, ...toolchains].some((shown) => shown !== path && isInside(shown, path)),
    ),
    path: [...new Set([...toolchains.filter((path) => path.endsWith("/bin")), ...SYSTEM_PATH])].join(":"),
  };
}

/** The python3 on PATH may be a shim or a virtual environment, so it is asked where it lives. */
async function pythonPrefixes(env: Env, signal: AbortSignal): Promise<string[]> {
  const python = findProgram("python3", searchPath(env));
  if (!python) return [];
  const argv = [python, "-I", "-c", "import sys; print(sys.prefix); print(sys.base_prefix)"];
  const { ok, stdout } = await capture({ argv, cwd: "/", env, signal, timeoutMs: 20_000 });
  return ok ? stdout.split("\n").filter((line) => line.startsWith("/")) : [];
}

/** The view and a trial's own folders as rules, to be applied in order. */
export function accessRules(view: View, { writable, readable }: Places): { path: string; access: Access }[] {
  const rules = (paths: string[], access: Access): { path: string; access: Access }[] =>
    paths.map((path) => ({ path, access }));
  return [
    ...rules([...view.system, ...view.toolchains, ...readable], "read"),
    ...rules(view.masked, "none"),
    ...rules(writable, "write"),
  ].sort((a, b) => a.path.length - b.path.length);
}

type Access = "read" | "write" | "none";

export interface Places {
  writable: string[];
  readable: string[];
}
