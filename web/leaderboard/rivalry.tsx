import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Catalog } from "../../src/catalog/schema.ts";
import { plural } from "../../src/core/text.ts";
import { Section, Table } from "../figures.tsx";
import type { Row } from "../rankings.ts";
import { href, skillHref } from "../route.ts";

const STEP = 10;

/** Which rival takes which prompts, among the skills that the filters leave, on either side. */
export function Rivalry({ catalog, rows }: { catalog: Catalog; rows: Row[] }): VNode | null {
  const [shown, setShown] = useState(STEP);
  const [names, ids, ranked] = useMemo(() => {
    const byName = new Map<string, string | null>();
    for (const { id, name } of catalog.skills) byName.set(name, byName.has(name) ? null : id);
    const byId = new Map(catalog.skills.map(({ id, name }) => [id, name]));
    return [byId, byName, catalog.rivalry.toSorted((a, b) => b.prompts.length - a.prompts.length)] as const;
  }, [catalog]);
  const pairs = useMemo(() => {
    if (rows.length === catalog.count) return ranked;
    const listed = new Set(rows.map(({ id }) => id));
    return ranked.filter(({ skill, rival }) => listed.has(skill) || listed.has(ids.get(rival) ?? ""));
  }, [rows, ranked]);
  if (pairs.length === 0) return null;
  const rivalLink = (rival: string): VNode => {
    const id = ids.get(rival);
    if (id !== undefined) return <a href={id === null ? href("/", { q: rival }) : skillHref(id)}>{rival}</a>;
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
              <a href={skillHref(skill, { at: "triggers" })}>{names.get(skill)}</a>
            </th>
            <td class="label">{rivalLink(rival)}</td>
            <td class="number">{prompts.length}</td>
            <td class="wide">
              {prompts.map((prompt) => (
                <q key={prompt} dir="auto">
                  {prompt}
                </q>
              ))}
            </td>
          </tr>
        ))}
      </Table>
      {pairs.length > shown && (
        <p class="pager">
          <span>
            {shown} of {plural(pairs.length, "pair")}
          </span>
          <button type="button" class="button" onClick={() => setShown(shown * 3)}>
            Show more
          </button>
        </p>
      )}
    </Section>
  );
}
