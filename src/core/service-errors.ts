// How services word the errors that reach us both directly and through a real agent.

/** A limit on money that the account's owner set, or prepaid credit that is used up. */
export const SPENDING_CAP =
  /spend(?:ing)?[ _](?:cap|limit)|billing[ _]hard[ _]limit|budget[ _](?:has been )?exceeded|key limit exceeded|specified API usage limits|credits are depleted/i;

/** A content filter turned down one prompt, or its reply. Some say so with a 403, although the key is good. */
export const MODERATED =
  /flagged_input|(?:input|prompt|content) was flagged|content_filter|content[ _](?:policy|filtering policy|management policy)|data_inspection_failed|content exists risk|violat.{0,20}usage (?:polic|guideline)/i;
