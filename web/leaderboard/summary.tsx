import type { VNode } from "preact";
import { plural } from "../../src/core/text.ts";
import { barsTier } from "../../src/score/caveats/kinds.ts";
import { doubtsNote, doubtsOf, namer } from "../../src/score/name-words.ts";
import { needOf, withoutLine } from "../../src/score/need-words.ts";
import { Notice, whole } from "../figures.tsx";
import type { Ranking, Row } from "../rankings.ts";
import { href, skillHref } from "../route.ts";

const MOST_NAMED = 6;

const FINDINGS = {
  helps: "shown to help",
  doubted: "that may help, with a caveat",
  better: "better on the suite only",
  same: "with no effect on the suite",
  inconclusive: "inconclusive",
  worse: "worse on the suite only",
  hurts: "shown to hurt",
  none: "with no verdict",
};

function findingOf({ measurement, caveats }: Row): keyof typeof FINDINGS {
  const verdict = measurement?.verdict ?? "none";
  if (verdict === "inconclusive") return measurement?.on_suite?.verdict ?? verdict;
  return verdict === "helps" && caveats.some((it) => barsTier(it) || it.code === "chance") ? "doubted" : verdict;
}

export function summarise(rows: Row[]): string {
  const found = rows.map(findingOf);
  const said = Object.entries(FINDINGS).flatMap(([finding, words]) => {
    const count = found.filter((each) => each === finding).length;
    return count > 0 ? `${whole(count)} ${words}` : [];
  });
  return plural(rows.length, "skill") + (found.some((each) => each !== "none") ? `: ${said.join(", ")}` : "");
}

/** The skills to consider retiring, the costliest first. */
export function Unneeded({ ranking: { rows, key: profile } }: { ranking: Ranking }): VNode {
  return (
    <>
      {(["harmful", "no-effect"] as const).map((need) => {
        const found = rows.filter(({ measurement }) => needOf(measurement) === need);
        found.sort((a, b) => b.entry.context_tokens - a.entry.context_tokens);
        if (found.length === 0) return null;
        const nameOf = namer(rows);
        const doubts = found.map(({ id, caveats, measurement }) => ({
          name: nameOf(id),
          doubts: doubtsOf(caveats, measurement?.partial),
        }));
        return (
          <Notice
            key={need}
            title={`${withoutLine(need, found.length)}:`}
            tone={`unneeded ${need === "harmful" ? "loss" : "better"}`}
          >
            {found.slice(0, MOST_NAMED).map(({ id }, index) => (
              <span key={id}>
                {index > 0 && ", "}
                <a href={skillHref(id, { profile })}>{nameOf(id)}</a>
              </span>
            ))}
            {found.length > MOST_NAMED && ` and ${whole(found.length - MOST_NAMED)} more`}.{doubtsNote(doubts)}{" "}
            {found.length > 1 && (
              <a class="nowrap" href={href("/", { profile, verdict: need, at: "ranking" })}>
                List them
              </a>
            )}
          </Notice>
        );
      })}
    </>
  );
}
