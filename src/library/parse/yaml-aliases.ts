import { type Document, isAlias, isCollection, isNode, isPair } from "yaml";
import { plural } from "../../core/text.ts";
import { LIMITS } from "../limits.ts";
import { type Parsed, refuse } from "./parsed.ts";

interface Expansion {
  characters: number;
  aliases: number;
}

/** The refusal of a document that its aliases take past a limit. They are counted in one pass, and none is expanded. */
export function aliasRefusal({ contents }: Document, limit: number, lineOf: (offset: number) => number): Parsed | null {
  const anchors = new Map<string, Expansion>();
  const length = (node: unknown): number => (isNode(node) && node.range ? node.range[1] - node.range[0] : 0);
  const total: Expansion = { characters: length(contents), aliases: 0 };
  let offset: number | undefined;
  const count = (node: unknown): void => {
    if (offset !== undefined) return;
    if (isPair(node)) [node.key, node.value].forEach(count);
    else if (isAlias(node)) {
      const { characters = 0, aliases = 0 } = anchors.get(node.source) ?? {};
      total.characters += characters;
      total.aliases += Math.max(1, aliases);
      if (total.characters > limit || total.aliases > LIMITS.yamlAliases) offset = node.range?.[0] ?? 0;
    } else if (isNode(node)) {
      const before = { ...total };
      // An alias inside its own anchor expands without end.
      const own = { characters: Infinity, aliases: Infinity };
      if (node.anchor) anchors.set(node.anchor, own);
      if (isCollection(node)) node.items.forEach(count);
      own.characters = length(node) + total.characters - before.characters;
      own.aliases = total.aliases - before.aliases;
    }
  };
  count(contents);
  if (offset === undefined) return null;
  const [size, fix] =
    total.aliases > LIMITS.yamlAliases
      ? [plural(LIMITS.yamlAliases, "alias", "aliases"), "Write the values out."]
      : [plural(limit, "character"), "Use fewer aliases of long values."];
  return refuse(lineOf(offset), `It expands to more than ${size}, which is the limit.`, fix);
}
