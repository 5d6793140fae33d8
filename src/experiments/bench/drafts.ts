import type { Model } from "../../core/model.ts";
import type { Outcome } from "../../core/outcome.ts";
import type { AgentSkill } from "../../core/skill.ts";
import type { Session } from "../../engine/session.ts";
import type { ModelSource } from "../../engine/sources.ts";
import type { Library } from "../../library/library.ts";
import type { BenchSettings } from "./options.ts";
import type { Drafting } from "./report.ts";
import type { Estimate } from "./schedule.ts";

/** The role of the model that drafts. */
export const WRITER = "writer";

/**
 * The suites that `--draft` has yet to write. Their skills are planned on stand-in items, and each is drafted just
 * before it is measured, so that a capped run drafts only what it measures.
 */
export interface PendingDrafts {
  writer: ModelSource;
  assumed: Drafting["assumed"];
  /** By skill id. `write` gives the skill with its real suite. */
  bySkill: Map<string, { estimate: Estimate; write(writer: Model): Promise<Outcome<AgentSkill>> }>;
}

/** Drafts what the library's selection lacks, or puts stand-ins in its place. */
export type Drafter = (
  library: Library,
  session: Session,
  settings: BenchSettings,
) => Promise<PendingDrafts | undefined>;
