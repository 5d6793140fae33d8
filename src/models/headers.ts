import { SkillgaugeError } from "../core/errors.ts";

const HEADER = /^([\w!#$%&'*+.^`|~-]+) *:[ \t]*([!-~][\t -~]*)$/;
const SET_BY_TRANSPORT =
  /^(?:host|connection|content-length|transfer-encoding|keep-alive|upgrade|expect|accept-encoding)$/;

/** Reads lines of `Name: value`. An error names `source` and never repeats a line, which may hold a key. */
export function parseHeaders(lines: string[], source: string): Record<string, string> {
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value] = HEADER.exec(line.trim()) ?? [];
      if (!name || !value) {
        const hint = 'A header is "Name: value" on one line, in ASCII, and its value is not empty.';
        throw new SkillgaugeError("bad-header", `${source} does not give a valid header.`, hint);
      }
      if (SET_BY_TRANSPORT.test(name.toLowerCase()))
        throw new SkillgaugeError(
          "bad-header",
          `${source} sets ${name}, which the connection decides.`,
          "Leave it out.",
        );
      return [name.toLowerCase(), value];
    }),
  );
}
