import { z } from "zod";
import { messageOf, SkillgaugeError } from "../core/errors.ts";

/** Where a `serve` publishes its counts, from the site's address. */
export const INSTALLS_PATH = "installs.json";

const installsSchema = z.object({
  schema_version: z.literal(1),
  /** The last 30 days' installs by skill id, for each skill that the server offers. */
  installs: z.record(z.string(), z.int().nonnegative()),
});

export type InstallCounts = z.infer<typeof installsSchema>["installs"];

export async function fetchInstalls(address: string, fetcher: typeof fetch = fetch): Promise<InstallCounts> {
  const hint = "Give the address of a running `skillgauge serve`, or leave --installs out.";
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    throw new SkillgaugeError("bad-option", "--installs needs an http or https address.", hint);
  const url = new URL(address);
  if (!url.pathname.endsWith(`/${INSTALLS_PATH}`)) url.pathname = `${url.pathname.replace(/\/$/, "")}/${INSTALLS_PATH}`;
  const unavailable = (cause: string): SkillgaugeError =>
    new SkillgaugeError("installs-unavailable", `No install counts at ${url.origin}${url.pathname}: ${cause}.`, hint);
  const response = await fetcher(url, { signal: AbortSignal.timeout(30_000) }).catch((error: unknown) => {
    throw unavailable(messageOf(error instanceof Error ? (error.cause ?? error) : "the request failed"));
  });
  if (!response.ok) throw unavailable(`it answered ${response.status}`);
  const parsed = installsSchema.safeParse(await response.json().catch(() => undefined));
  if (!parsed.success) throw unavailable("the reply is not a list of counts");
  return parsed.data.installs;
}
