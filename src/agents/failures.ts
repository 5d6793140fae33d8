import type { Env } from "../core/environment.ts";
import { type Failed, fail } from "../core/outcome.ts";
import { MODERATED, SPENDING_CAP } from "../core/service-errors.ts";
import { excerpt } from "../core/text.ts";
import { INSTALL_SANDBOX } from "../workspace/sandbox/sandbox.ts";
import { USAGE_LIMIT } from "./adapter.ts";
import type { Agent } from "./agent.ts";

/** Agents report most failures as prose, so the kind is read from the words. The first match decides. */
const KINDS: [string, RegExp][] = [
  ["quota", USAGE_LIMIT],
  ["quota", SPENDING_CAP],
  [
    "auth",
    /(?:status|HTTP|Error):? 401\b|unauthorized|(?:invalid|incorrect).{0,3}api.key|api key (?:not valid|expired|is missing)|not logged in|authentication.(?:error|failed)|ProviderAuthError/i,
  ],
  [
    "unknown-model",
    /model.?not.?found|issue with the selected model|\bmodels?\b.{0,80}(?:does not exist|is not found|not supported)/i,
  ],
];

/** Takes out each secret: as it is, as JSON escapes it, and the tokens in one that is itself JSON, such as auth.json. */
export function redact(text: string, secrets: (string | undefined)[]): string {
  return secrets
    .flatMap((secret = "") => [
      secret,
      JSON.stringify(secret).slice(1, -1),
      ...(secret.match(/(?<=")[^"\s]{20,}(?=")/g) ?? []),
    ])
    .filter((secret) => secret.length >= 8)
    .reduce((rest, secret) => rest.replaceAll(secret, "[key]"), text);
}

/** A failure that the agent reported or crashed with. What it said is quoted with the keys taken out. */
export function agentFailure(
  { adapter, version }: Agent,
  credentials: Env,
  { message, code, otherwise }: { message: string; code?: string; otherwise: { code: string; what: string } },
): Failed {
  const { title, signIn } = adapter;
  const redacted = redact(message, Object.values(credentials));
  const said = excerpt(redacted.replace(/(?<=\/\/)[^/\s]*@/g, ""), 400).replace(/(?<=[^.!?])$/, ".");
  const tell = (what: string, fix = ""): string =>
    [`${title} ${what}${said ? `: ${said}` : "."}`, fix].join(" ").trim();
  if (code !== "unknown-format" && MODERATED.test(message))
    return fail("content-filtered", tell("was refused by a content filter", "Reword the prompt or the skill."));
  const fatal = new Map<string, [what: string, fix: string]>([
    [
      "quota",
      ["has reached its usage limit", "Finished trials are kept: run the same command after the reset to go on."],
    ],
    ["auth", ["could not sign in", signIn]],
    ["unknown-model", ["cannot use the model", "Check --model."]],
    ["no-sandbox", ["could not start its sandbox", INSTALL_SANDBOX]],
    [
      "unknown-format",
      [
        `(${version}) printed events that skillgauge cannot read`,
        "docs/agents.md has the formats and versions that it knows.",
      ],
    ],
  ]);
  const kind = code ?? KINDS.find(([, words]) => words.test(message))?.[0] ?? "";
  const known = fatal.get(kind);
  return known ? fail(kind, tell(...known), { fatal: true }) : fail(otherwise.code, tell(otherwise.what));
}
