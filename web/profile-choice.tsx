import type { VNode } from "preact";
import { BUILTIN_RUNNER, describeProfile } from "../src/core/profile.ts";
import { Notice } from "./figures.tsx";
import type { Ranking } from "./rankings.ts";
import { setQuery } from "./route.ts";

interface Props {
  rankings: Ranking[];
  chosen: Ranking;
  /** The words before it, its name for a screen reader, and its parameter in the address. */
  words?: [label: string, name: string, parameter: string];
}

/** A menu cannot wrap, so it lies unseen over its choice in plain text, which can. */
export function ProfileChoice({ rankings, chosen, words }: Props): VNode | null {
  const [label, name, parameter] = words ?? ["Measured on", "Profile", "profile"];
  if (!chosen.profile || (rankings.length === 1 && !chosen.key)) return null;
  const shown = <b>{describeProfile(chosen.profile)}</b>;
  if (rankings.length === 1) {
    return (
      <p class="profile">
        {label} {shown}
      </p>
    );
  }
  const runners = new Set(rankings.flatMap(({ profile }) => profile?.runner ?? []));
  return (
    <label class="profile">
      {label}
      <span class="choice">
        {shown}
        <select
          aria-label={name}
          value={chosen.key}
          onChange={({ currentTarget }) => setQuery({ [parameter]: currentTarget.value, page: null })}
        >
          {[...runners].map((runner) => (
            <optgroup key={runner} label={runner === BUILTIN_RUNNER ? "Built-in runner" : runner}>
              {rankings.map(
                ({ key, profile }) =>
                  profile?.runner === runner && (
                    <option key={key} value={key}>
                      {describeProfile(profile)}
                    </option>
                  ),
              )}
            </optgroup>
          ))}
        </select>
      </span>
    </label>
  );
}

export function NoSuchProfile(): VNode {
  return <Notice title="No such profile.">The address names one that this site lacks, so the default is shown.</Notice>;
}
