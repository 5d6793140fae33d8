import { useMemo, useState } from "preact/hooks";
import type { Build } from "../build.ts";
import { loadPart, useLoaded } from "../load.ts";
import type { indexSkills, Matches, Search } from "../search/skill-index.ts";

/** Kept across pages, so that Back to a search has its rows at once. */
const indexes = new WeakMap<Build, Search>();

async function indexOf(build: Build): Promise<Search> {
  const index = await loadPart<typeof indexSkills>("search", build.boot.version);
  const search = indexes.get(build) ?? (await index(build.catalog.skills));
  indexes.set(build, search);
  return search;
}

interface Searching {
  /** `null` without a search. */
  matches: Matches | null;
  pending: boolean;
  error?: string;
  /** Starts on the index before the first keystroke. */
  prepare(): void;
}

export function useSearch(build: Build, text: string): Searching {
  const [focused, setFocused] = useState(false);
  const asked = text.trim() !== "";
  const { value, error } = useLoaded(
    async () => (focused || asked ? indexOf(build) : undefined),
    [build, focused || asked],
  );
  const search = indexes.get(build) ?? value;
  const matches = useMemo(() => (asked ? (search ? search(text) : { ids: [], partly: false }) : null), [search, text]);
  return { matches, pending: asked && !search && !error, error, prepare: () => setFocused(true) };
}
