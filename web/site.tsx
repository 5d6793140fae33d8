import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Catalog } from "../src/catalog/schema.ts";
import type { SiteBoot } from "../src/publish/site/data.ts";
import { Leaderboard } from "./leaderboard/page.tsx";
import { loadCatalog, useLoaded } from "./load.ts";
import { Method } from "./method.tsx";
import { Models } from "./models.tsx";
import { rankingsOf } from "./rankings.ts";
import { type Route, skillIdOf, useRoute } from "./route.ts";
import { Empty, NotFound, Shell, start } from "./shell.tsx";
import { SkillPage } from "./skill/page.tsx";

const PAGES = { "/": "Skills", "/models": "Models", "/method": "Method" };

function Site({ boot }: { boot: SiteBoot }): VNode {
  const route = useRoute();
  const { value: catalog, error } = useLoaded(loadCatalog);
  const footer = catalog && (
    <p>
      Built by skillgauge on {catalog.generated}, with score {catalog.score_version}. The figures as data:{" "}
      <a href="catalog.json">catalog.json</a>
    </p>
  );
  return (
    <Shell title={boot.title} route={route} pages={PAGES} footer={footer}>
      {catalog ? (
        <Page boot={boot} catalog={catalog} route={route} />
      ) : error ? (
        <Empty title="The leaderboard did not load">{error} Reload the page to try again.</Empty>
      ) : (
        <p class="blank">Loading…</p>
      )}
    </Shell>
  );
}

function Page({ boot, catalog, route }: { boot: SiteBoot; catalog: Catalog; route: Route }): VNode {
  const rankings = useMemo(() => rankingsOf(catalog), [catalog]);
  const id = skillIdOf(route);
  if (id !== null) return <SkillPage id={id} boot={boot} rankings={rankings} route={route} />;
  if (route.path === "/") return <Leaderboard title={boot.title} catalog={catalog} rankings={rankings} route={route} />;
  if (route.path === "/models") return <Models catalog={catalog} route={route} />;
  if (route.path === "/method") return <Method route={route} errorRates={boot.error_rates} />;
  return <NotFound route={route} />;
}

start(Site);
