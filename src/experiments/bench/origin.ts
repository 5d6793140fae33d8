import { digestOf } from "../../core/digest.ts";
import type { UpliftColumn } from "../../core/measurement.ts";
import type { ModelIdentity } from "../../core/model.ts";
import type { Session } from "../../engine/session.ts";

type Origins = Pick<UpliftColumn, "served" | "server_digest" | "judge_served" | "judge_server_digest">;

/** Short, so that it cannot be turned back into an address. */
export function serverDigest({ server }: ModelIdentity): string {
  return digestOf(server).slice(-6);
}

/** For a column that is current, and so is not run: whether its model or its judge is another by now. */
export function originWarnings(
  column: Origins | null | undefined,
  { model, judge, session }: { model: ModelIdentity; judge: ModelIdentity | null; session: Session },
): string[] {
  const change = (role: ModelIdentity, server = serverDigest(role), served?: string): string | undefined => {
    if (server !== serverDigest(role)) return "on another server";
    const now = session.served.of(role) ?? served;
    return served && served !== now ? `on ${served}, and ${role.id} is now ${now}` : undefined;
  };
  const measured = change(model, column?.server_digest, column?.served);
  const judged = judge && change(judge, column?.judge_server_digest, column?.judge_served);
  const what = measured ? `measured ${measured}` : judged && `judged ${judged}`;
  return what ? [`What is on file was ${what}. --fresh measures it again.`] : [];
}
