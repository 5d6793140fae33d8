import type { VNode } from "preact";
import type { BuildEvent, SiteBoot } from "../src/publish/site/data.ts";
import { type Build, useBuild } from "./build.ts";
import { Compare } from "./compare/page.tsx";
import { Message, Notice } from "./figures.tsx";
import { Leaderboard } from "./leaderboard/page.tsx";
import { Method } from "./method.tsx";
import { Models } from "./models/page.tsx";
import { type Route, skillIdOf, useNamed, useRoute } from "./route.ts";
import { Empty, NotFound, Shell, start } from "./shell.tsx";
import { SkillPage } from "./skill/page.tsx";

const MOST_PROBLEMS = 3;

function Site({ boot }: { boot: SiteBoot }): VNode {
  const route = useRoute();
  const { value: build, error, event } = useBuild(boot);
  const compares = build && build.rankings.filter(({ key }) => key).length > 1;
  const pages = { "/": "Skills", ...(compares && { "/compare": "Compare" }), "/models": "Models", "/method": "Method" };
  const footer = build && (
    <p>
      Built by skillgauge on {build.catalog.generated}, with score {build.catalog.score_version}. The figures as data:{" "}
      <a href="catalog.json">catalog.json</a>
    </p>
  );
  return (
    <Shell title={boot.title} route={route} pages={pages} footer={footer}>
      {event && <Problems event={event} />}
      {build ? (
        <Page build={build} route={route} />
      ) : error ? (
        <Empty title="The leaderboard did not load">{error} Reload the page to try again.</Empty>
      ) : (
        <p class="blank">Loading…</p>
      )}
    </Shell>
  );
}

/** What `serve` could not read of the library as it is now. */
function Problems({ event: { failed, problems } }: { event: BuildEvent }): VNode | null {
  if (!failed && problems.length === 0) return null;
  const more = problems.length - MOST_PROBLEMS;
  return (
    <div class="problems" role="alert">
      <Notice title={failed ? "This is the last build that worked." : "Part of the library is left out."}>
        {problems.slice(0, MOST_PROBLEMS).map((problem) => (
          <span key={problem} class="line">
            <Message text={problem} />
          </span>
        ))}
        {(more > 0 || problems.length === 0) && `The server's log has ${more > 0 ? `${more} more` : "the cause"}.`}
      </Notice>
    </div>
  );
}

function Page({ build, route }: { build: Build; route: Route }): VNode {
  const id = skillIdOf(route);
  const isRanked = id !== null || ["/", "/compare"].includes(route.path);
  useNamed(route, "profile", isRanked ? build.rankings[0].key : undefined);
  if (id !== null) return <SkillPage key={id} id={id} build={build} route={route} />;
  if (route.path === "/") return <Leaderboard build={build} route={route} />;
  if (route.path === "/compare") return <Compare rankings={build.rankings} route={route} />;
  if (route.path === "/models") return <Models build={build} route={route} />;
  if (route.path === "/method") return <Method route={route} errorRates={build.boot.error_rates} />;
  return <NotFound route={route} />;
}

start(Site);
