import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Catalog } from "../../src/catalog/schema.ts";
import { plural } from "../../src/core/text.ts";
import { Message, Section, Table } from "../figures.tsx";
import type { Ranking, Row } from "../rankings.ts";
import { href, setQuery, skillHref } from "../route.ts";
import { reclaimStep } from "../skill/commands.ts";

const STEP = 10;

interface Props {
  catalog: Catalog;
  ranking: Ranking;
  rows: Row[];
  /** How many pairs the address asks for. */
  wanted: number;
}

/** Which rival takes which prompts, among the skills that the filters leave, on either side. */
export function Rivalry({ catalog, ranking, rows, wanted }: Props): VNode | null {
  const [shown, profile] = [wanted > STEP ? wanted : STEP, ranking.key];
  const [names, ids, ranked] = useMemo(() => {
    const byName = new Map<string, string | null>();
    for (const { id, name } of catalog.skills) byName.set(name, byName.has(name) ? null : id);
    const byId = new Map(catalog.skills.map(({ id, name }) => [id, name]));
    return [byId, byName, ranking.rivalry.toSorted((a, b) => b.prompts.length - a.prompts.length)] as const;
  }, [ranking]);
  const pairs = useMemo(() => {
    if (rows.length === ranking.rows.length) return ranked;
    const listed = new Set(rows.map(({ id }) => id));
    return ranked.filter(({ skill, rival }) => listed.has(skill) || listed.has(ids.get(rival) ?? ""));
  }, [rows, ranked]);
  if (pairs.length === 0) return null;
  const rivalLink = (rival: string): VNode => {
    const id = ids.get(rival);
    if (id !== undefined)
      return <a href={id === null ? href("/", { profile, q: rival }) : skillHref(id, { profile })}>{rival}</a>;
    return (
      <>
        {rival} <small>not listed here</small>
      </>
    );
  };
  return (
    <Section
      id="rivals"
      title="Who takes whose prompts"
      lead="Prompts meant for one skill that went to another. Installed together, such a pair may get in each other's way."
    >
      <Table stacked label="Rivals" columns={["Meant for", "Fired instead", ">Count", "Prompts"]}>
        {pairs.slice(0, shown).map(({ skill, rival, prompts }) => (
          <tr key={`${skill} ${rival}`}>
            <th scope="row">
              <a href={skillHref(skill, { profile, at: "triggers" })}>{names.get(skill)}</a>
            </th>
            <td class="label">{rivalLink(rival)}</td>
            <td class="number">{prompts.length}</td>
            <td class="wide">
              {prompts.map((prompt) => (
                <q key={prompt} dir="auto">
                  {prompt}
                </q>
              ))}
              <small class="line step">
                <Message text={reclaimStep(skill, [rival], ranking.profile)} />
              </small>
            </td>
          </tr>
        ))}
      </Table>
      {pairs.length > shown && (
        <p class="pager">
          <span>
            {shown} of {plural(pairs.length, "pair")}
          </span>
          <button type="button" class="button" onClick={() => setQuery({ rivals: shown * 3 })}>
            Show more
          </button>
        </p>
      )}
    </Section>
  );
}
