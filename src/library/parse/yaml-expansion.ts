import { type Document, isAlias, isCollection, isNode, isPair, type Node } from "yaml";
import { plural } from "../../core/text.ts";
import { LIMITS } from "../limits.ts";
import { type Parsed, refuse } from "./parsed.ts";

interface Expansion {
  characters: number;
  aliases: number;
}

/** The refusal of a document that would expand past a limit. It takes one pass, and expands nothing. */
export function expansionRefusal(
  { contents }: Document,
  limit: number,
  lineOf: (offset: number) => number,
): Parsed | undefined {
  const anchors = new Map<string, Expansion>();
  const total: Expansion = { characters: isNode(contents) ? length(contents) : 0, aliases: 0 };
  let collectionKeys = 0;
  let refusal: Parsed | undefined;
  const stop = ({ range }: Node, size: string, fix: string): void => {
    refusal ??= refuse(lineOf(range?.[0] ?? 0), `It expands to more than ${size}, which is the limit.`, fix);
  };
  const count = (node: unknown, keyDepth: number): void => {
    if (refusal) return;
    if (isPair(node)) {
      // A map or a list as a key is written out as text, and again for each key that it is inside.
      if (
        isCollection(node.key) &&
        (++collectionKeys > LIMITS.yamlCollectionKeys || keyDepth >= LIMITS.yamlKeyNesting)
      ) {
        const size = `${plural(LIMITS.yamlCollectionKeys, "key")} that are maps or lists, or ${LIMITS.yamlKeyNesting} levels of them`;
        stop(node.key, size, "Put quotes around text that starts with {{.");
      }
      count(node.key, keyDepth + 1);
      count(node.value, keyDepth);
    } else if (isAlias(node)) {
      const { characters = 0, aliases = 0 } = anchors.get(node.source) ?? {};
      total.characters += characters;
      total.aliases += Math.max(1, aliases);
      if (total.aliases > LIMITS.yamlAliases)
        stop(node, plural(LIMITS.yamlAliases, "alias", "aliases"), "Write the values out.");
      if (total.characters > limit) stop(node, plural(limit, "character"), "Use fewer aliases of long values.");
    } else if (isNode(node)) {
      const before = { ...total };
      // An alias inside its own anchor expands without end.
      const own = { characters: Infinity, aliases: Infinity };
      if (node.anchor) anchors.set(node.anchor, own);
      if (isCollection(node)) for (const item of node.items) count(item, keyDepth);
      own.characters = length(node) + total.characters - before.characters;
      own.aliases = total.aliases - before.aliases;
    }
  };
  count(contents, 0);
  return refusal;
}

function length({ range }: Node): number {
  return range ? range[1] - range[0] : 0;
}
