import MiniSearch, { type Query } from "minisearch";
import { stemmer } from "stemmer";
import { getOrCreate } from "../../src/core/memo.ts";

interface Searchable {
  id: string;
  name: string;
  description: string;
}

export interface Matches {
  /** The best first. */
  ids: string[];
  /** No skill has all of the words, so these have some. */
  partly: boolean;
}

/** `null` for a text with no word in it. */
export type Search = (text: string) => Matches | null;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}ー`;
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
/** A word, with the signs of C++ and C#, or a whole run of a script that has no spaces. */
const TERM = new RegExp(String.raw`[${UNSPACED}]+|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}])+[+#]*`, "gu");
/** A shorter word lies inside too many others. */
const SHORTEST_INSIDE = 3;

function termsOf(text: string): string[] {
  return text.normalize("NFKC").toLowerCase().match(TERM) ?? [];
}

/**
 * Only the query is cut into Chinese words, which are then found inside the indexed runs. A segmenter may cut the same
 * characters otherwise in another sentence.
 */
function wordsOf(text: string): string[] {
  const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
  return termsOf(text).flatMap((term) =>
    IS_UNSPACED.test(term) ? [...segmenter.segment(term)].map(({ segment }) => segment) : term,
  );
}

/** A word matches by its stem, as the start of another, or, counting for less, inside another: "sql" in "postgresql". */
export async function indexSkills(skills: Searchable[]): Promise<Search> {
  const forms = new Map<string, string[]>();
  const index = new MiniSearch<Searchable>({
    fields: ["name", "id", "description"],
    tokenize: termsOf,
    processTerm: (term) => getOrCreate(forms, term, () => [...new Set([term, stemmer(term)])]),
    searchOptions: { boost: { name: 4 }, tokenize: (term) => [term], processTerm: (term) => term },
  });
  await index.addAllAsync(skills, { chunkSize: 500 });
  const terms = [...forms.keys()];
  const queryOf = (word: string): Query => {
    const isLong = word.length >= SHORTEST_INSIDE || IS_UNSPACED.test(word);
    const inside = isLong ? terms.filter((term) => term.indexOf(word) > 0) : [];
    return {
      combineWith: "OR",
      queries: [stemmer(word), { queries: [word], prefix: true }, { queries: inside, boostTerm: () => 0.2 }],
    };
  };
  return (text) => {
    const queries = wordsOf(text).map(queryOf);
    if (queries.length === 0) return null;
    const find = (combineWith: "AND" | "OR"): string[] => index.search({ combineWith, queries }).map(({ id }) => id);
    const all = find("AND");
    return all.length > 0 ? { ids: all, partly: false } : { ids: find("OR"), partly: true };
  };
}
