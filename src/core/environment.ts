import { codeOf } from "./errors.ts";

export type Env = Record<string, string | undefined>;

/** The proxy variables, as undici takes them. An empty string keeps it from falling back on `process.env`. */
export function proxiesIn(env: Env): { httpProxy: string; httpsProxy: string; noProxy: string } {
  const read = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const proxy = (name: string): string => read(name).replace(/^(?!$|\w+:\/\/)/, "http://");
  return { httpProxy: proxy("http_proxy"), httpsProxy: proxy("https_proxy"), noProxy: read("no_proxy") };
}

/** Whether no process on this machine has the id, so that what it left behind may be taken. */
export function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
