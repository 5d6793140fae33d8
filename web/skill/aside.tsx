import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { CatalogEntry } from "../../src/catalog/schema.ts";
import { plural } from "../../src/core/text.ts";
import type { SiteBoot, SkillDetail } from "../../src/publish/site/data.ts";
import { Digest } from "../evidence/evidence.tsx";
import { Command, Dash, Message, whole } from "../figures.tsx";
import { profileName, type Rankings } from "../rankings.ts";
import { badgeMarkdown, installCommands, shellQuote, siteAddress } from "./commands.ts";
import { fileHref } from "./source.tsx";

interface Props {
  entry: CatalogEntry;
  detail: SkillDetail;
  boot: SiteBoot;
  rankings: Rankings;
  profile: string;
}

export function Aside({ entry, detail, boot, rankings, profile }: Props): VNode {
  const script = detail.files.find((file) => file.script && file.data);
  const site = location.protocol === "file:" ? boot.url : siteAddress(location.href);
  const fact = (name: string, value: ComponentChildren): VNode => (
    <div>
      <dt>{name}</dt>
      <dd>{value}</dd>
    </div>
  );
  const installs = entry.metrics.installs_30d;
  return (
    <>
      <div class="aside">
        <div class="card install">
          <h2>Install</h2>
          <Install site={site} entry={entry} install={detail.install} />
          {"name" in detail.install && <GetSkillgauge />}
        </div>
        <div class="card">
          <dl class="facts">
            {fact("Context cost", plural(entry.context_tokens, "token"))}
            {fact(
              "References, on demand",
              entry.reference_tokens > 0 ? plural(entry.reference_tokens, "token") : "none",
            )}
            {fact(
              "Scripts",
              script ? (
                <>
                  yes: <a href={fileHref(entry.id, profile, script.path)}>read them first</a>
                </>
              ) : entry.has_scripts ? (
                "yes, but none that can be shown here"
              ) : (
                "none"
              ),
            )}
            {fact(
              "Installs in 30 days",
              installs === null ? <Dash reason={entry.unmeasured.installs_30d} /> : whole(installs),
            )}
            {fact("Updated", entry.updated ?? <Dash reason={entry.unmeasured.updated} />)}
            {detail.license && fact("Licence", detail.license)}
            {fact("Digest", <Digest value={entry.digest} />)}
          </dl>
        </div>
      </div>
      <div class="card badge">
        <h2>README badge</h2>
        <img src={`data:image/svg+xml,${encodeURIComponent(detail.badge)}`} alt="This skill's badge" height={20} />
        {rankings[0].key && profile !== rankings[0].key && <small>on {profileName(rankings[0], rankings)}</small>}
        {site && <Copy text={badgeMarkdown(site, entry.id)} what="the badge's Markdown" />}
      </div>
    </>
  );
}

function Install({
  site,
  entry,
  install,
}: {
  site: string | null;
  entry: CatalogEntry;
  install: SkillDetail["install"];
}): VNode {
  if ("reason" in install) {
    return (
      <p>
        This site does not offer the skill. <Message text={install.reason.message} />
      </p>
    );
  }
  if (!site) {
    return (
      <p>
        This page was opened from disk, so it has no address to install from. Publish the site, run{" "}
        <code>skillgauge serve</code>, or install from the library's folder:{" "}
        <code>skillgauge add FOLDER {shellQuote(entry.id)}</code>
      </p>
    );
  }
  const { add, curl } = installCommands(site, entry.id, install.name);
  return (
    <>
      <Copy text={add} what="the skillgauge command" />
      <p>Or without skillgauge:</p>
      <Copy text={curl} what="the curl command" />
      <p>Both verify the download, and run nothing from the skill.</p>
    </>
  );
}

function GetSkillgauge(): VNode {
  return (
    <div class="get">
      <h3>Where to get skillgauge</h3>
      <p>
        It is on no package registry, and needs Node 20.19 or later.{" "}
        <Message text={'In a clone: `npm install && npm install --global "$(npm pack --silent)"`.'} />{" "}
        <Message text="From a tarball: `npm install --global FILE`." />{" "}
        <Message text="From a git URL, into a project: `npm install --save-dev git+URL`." />
      </p>
    </div>
  );
}

function Copy({ text, what }: { text: string; what: string }): VNode {
  const code = useRef<HTMLDivElement>(null);
  const [label, setLabel] = useState("Copy");
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setLabel("Copied");
    } catch {
      // A page on plain http has no clipboard.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setLabel("Selected");
    }
    setTimeout(() => setLabel("Copy"), 2000);
  };
  return (
    <div class="copy">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take focus (WCAG 2.1.1) */}
      <div ref={code} tabIndex={0}>
        <Command text={text} />
      </div>
      <button type="button" class="button" aria-label={`${label} ${what}`} aria-live="polite" onClick={copy}>
        {label}
      </button>
    </div>
  );
}
