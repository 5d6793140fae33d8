import { getOrCreate } from "../core/memo.ts";
import type { AgentSkill } from "../core/skill.ts";

interface Skills {
  skills: AgentSkill[];
}

/** A description's terms, rarest first, and the length of their IDF weights. */
interface Vector {
  terms: number[];
  norm: number;
}

interface Index {
  termIds: Map<string, number>;
  /** For each term, the skills that use it, and its squared weight. */
  postings: number[][];
  weights: number[];
  /** For each term, the skills that have it among their rarest. */
  rarePostings: number[][];
  vectors: Vector[];
  /** For each skill, a Bloom filter of its terms. */
  filters: Int32Array;
  positions: Map<string, number>;
  /** Scratch space, all zero between queries. */
  scores: Float64Array;
}

/** How many of the nearest skills a review, a draft or a tuning looks at. */
const NEIGHBOURS = 10;
// A query reads this many postings at most, rarest terms first, which keeps a whole library near-linear.
const RIVAL_BUDGET = 2000;
const DUPLICATE_BUDGET = 30;
const DUPLICATE_SIMILARITY = 0.9;
/** The share of a description's weight that one alike to it can lack. */
const SPARE_WEIGHT = 1 - DUPLICATE_SIMILARITY ** 2;
const FILTER_WORDS = 8;

const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Script=Thai}ー]+/gu;
const indexes = new WeakMap<AgentSkill[], Index>();

/** Words, and pairs of characters in scripts that use no spaces. */
export function termsOf(description: string): string[] {
  const text = description.toLowerCase();
  if (!/[\u00AA-\u1FFF\u2C00-\uFFFF]/.test(text)) return text.match(/[a-z\d]+/g) ?? [];
  const spaced = text.normalize("NFKC").replace(UNSPACED, (run) => {
    const chars = [...run];
    const pairs = chars.slice(1).map((char, index) => chars[index] + char);
    return ` ${pairs.join(" ") || run} `;
  });
  return spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

function vectorOf(terms: number[], { weights }: Pick<Index, "weights">): Vector {
  terms.sort((a, b) => (weights[b] ?? 0) - (weights[a] ?? 0) || a - b);
  return { terms, norm: Math.sqrt(terms.reduce((sum, term) => sum + (weights[term] ?? 0), 0)) || 1 };
}

function indexOf({ skills }: Skills): Index {
  return getOrCreate(indexes, skills, () => buildIndex(skills));
}

function buildIndex(skills: AgentSkill[]): Index {
  const termIds = new Map<string, number>();
  const postings: number[][] = [];
  const used = skills.map(({ description }, position) => {
    const terms: number[] = [];
    for (const term of termsOf(description)) {
      const id = getOrCreate(termIds, term, () => postings.push([]) - 1);
      const posting = postings[id] ?? [];
      if (posting[posting.length - 1] === position) continue;
      posting.push(position);
      terms.push(id);
    }
    return terms;
  });
  const weights = postings.map(({ length }) => Math.log(1 + skills.length / length) ** 2);
  const vectors = used.map((terms) => vectorOf(terms, { weights }));
  const positions = new Map(skills.map(({ id }, position) => [id, position]));
  const rarePostings = postings.map((): number[] => []);
  const filters = new Int32Array(skills.length * FILTER_WORDS);
  for (const [position, vector] of vectors.entries()) {
    for (const term of vector.terms)
      filters[wordOf(position, term)] = (filters[wordOf(position, term)] ?? 0) | (1 << term);
    for (const term of rarestOf(vector, weights)) rarePostings[term]?.push(position);
  }
  return {
    termIds,
    postings,
    rarePostings,
    weights,
    vectors,
    filters,
    positions,
    scores: new Float64Array(skills.length),
  };
}

function wordOf(position: number, term: number): number {
  return position * FILTER_WORDS + ((term >> 5) % FILTER_WORDS);
}

/** The positions of the skills that share its rarest terms, the most alike first. */
function search(index: Index, { terms }: Vector, keep: number): number[] {
  const { postings, weights, vectors, scores } = index;
  const touched: number[] = [];
  let left = RIVAL_BUDGET;
  for (const term of terms) {
    const posting = postings[term] ?? [];
    const weight = weights[term] ?? 0;
    const length = Math.min(posting.length, left);
    for (let at = 0; at < length; at++) {
      const position = posting[at] ?? 0;
      if (scores[position] === 0) touched.push(position);
      scores[position] = (scores[position] ?? 0) + weight;
    }
    left -= length;
    if (left === 0) break;
  }
  const best: { position: number; score: number }[] = [];
  for (const position of touched) {
    const score = (scores[position] ?? 0) / (vectors[position]?.norm ?? 1);
    scores[position] = 0;
    if (best.length === keep && score <= (best[keep - 1]?.score ?? 0)) continue;
    best.splice(best.findLastIndex((other) => other.score >= score) + 1, 0, { position, score });
    if (best.length > keep) best.pop();
  }
  return best.map(({ position }) => position);
}

/** The skills whose descriptions are most like this one's: distinct names, no copy of it, none manual-only. */
export function nearestSkills(library: Skills, skill: AgentSkill, count = NEIGHBOURS): AgentSkill[] {
  const index = indexOf(library);
  const terms = new Set(termsOf(skill.description).flatMap((term) => index.termIds.get(term) ?? []));
  const vector = vectorOf([...terms], index);
  const pick = (positions: Iterable<number>): AgentSkill[] => {
    const byName = new Map<string, AgentSkill>();
    for (const position of positions) {
      const other = library.skills[position];
      if (!other || byName.size >= count) break;
      if (other.id === skill.id || other.name === skill.name || other.manualOnly) continue;
      // Generated skills share boilerplate bodies, so a body alone makes no copy.
      if (other.description === skill.description || (other.body === skill.body && isAlike(index, vector, position)))
        continue;
      if (!byName.has(other.name)) byName.set(other.name, other);
    }
    return [...byName.values()];
  };
  const near = pick(search(index, vector, count * 2 + 1));
  if (near.length === count) return near;
  const unrelated = Array.from({ length: Math.min(library.skills.length, RIVAL_BUDGET) }, (_, position) => position);
  return pick([...search(index, vector, 200), ...unrelated]);
}

/** A skill with another name whose description is the same, or so nearly that an agent cannot choose between them. */
export function nearDuplicateOf(library: Skills, skill: AgentSkill): AgentSkill | undefined {
  const index = indexOf(library);
  const own = index.positions.get(skill.id) ?? -1;
  const vector = index.vectors[own];
  if (!vector || skill.manualOnly) return undefined;
  let budget = DUPLICATE_BUDGET;
  for (const term of rarestOf(vector, index.weights)) {
    for (const position of index.rarePostings[term] ?? []) {
      if (position === own) continue;
      if (budget-- === 0) return undefined;
      const other = isAlike(index, vector, position) ? library.skills[position] : undefined;
      if (other && other.name !== skill.name && !other.manualOnly) return other;
    }
  }
  return undefined;
}

/** Two descriptions that are alike share one of their rarest terms: without those, too little weight is left. */
function rarestOf({ terms, norm }: Vector, weights: number[]): number[] {
  let count = 0;
  for (let spare = SPARE_WEIGHT * norm ** 2; spare >= 0 && count < terms.length; count++) {
    spare -= weights[terms[count] ?? 0] ?? 0;
  }
  return terms.slice(0, count);
}

/** Rules out most pairs without reading the other's terms. */
function mayBeAlike({ filters, weights }: Index, { terms, norm }: Vector, position: number): boolean {
  let spare = SPARE_WEIGHT * norm * norm + 1e-9;
  for (let at = 0; at < terms.length && spare >= 0; at++) {
    const term = terms[at] ?? 0;
    if (((filters[wordOf(position, term)] ?? 0) & (1 << term)) === 0) spare -= weights[term] ?? 0;
  }
  return spare >= 0;
}

function isAlike(index: Index, vector: Vector, position: number): boolean {
  if (!mayBeAlike(index, vector, position)) return false;
  const { vectors, weights } = index;
  const { terms = [], norm = 1 } = vectors[position] ?? {};
  // Both lists are in one order, so a single pass finds what they share.
  let shared = 0;
  let spare = SPARE_WEIGHT * (norm * norm + vector.norm * vector.norm);
  for (let own = 0, other = 0; own < vector.terms.length && other < terms.length && spare >= 0; ) {
    const a = vector.terms[own] ?? 0;
    const b = terms[other] ?? 0;
    const order = (weights[b] ?? 0) - (weights[a] ?? 0) || a - b;
    if (order === 0) shared += weights[a] ?? 0;
    else spare -= weights[order < 0 ? a : b] ?? 0;
    if (order <= 0) own++;
    if (order >= 0) other++;
  }
  return shared / (norm * vector.norm) >= DUPLICATE_SIMILARITY;
}
