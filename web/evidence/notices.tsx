import type { VNode } from "preact";
import { Message, Notice } from "../figures.tsx";

/** What a reader must know before trusting a column's evidence. `what` names that evidence. */
export function ColumnNotices({
  what,
  stale,
  warnings = [],
}: {
  what: string;
  stale: boolean;
  warnings?: string[];
}): VNode {
  return (
    <>
      {stale && <Notice title="Stale.">These {what} come from an earlier version, and count towards no figure.</Notice>}
      {warnings.map((warning) => (
        <Notice key={warning} title="Warning.">
          <Message text={warning} />
        </Notice>
      ))}
    </>
  );
}
