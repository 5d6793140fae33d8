import type { Repair } from "./parsed.ts";

const ENTRY = /^( *(?:- +)?)([A-Za-z_$][\w$./-]*)(:[ \t]+|:$|:(?!\/\/)|： *)(.*)$/s;
const ITEM = /^( *- +)()()(.*)$/s;
const BLOCK_SCALAR = /^[|>][-+\d]{0,2}\s*(#.*)?$/;
const MAX_REPAIRS = 200;

/**
 * Mends what people type and mean one way: unquoted text with a colon or a leading symbol, a tab or a no-break space as
 * indentation, no space after a key. Line numbers are kept. `parses` says whether a value is valid as it stands.
 */
export function repairYaml(text: string, parses: (value: string) => boolean): { repaired: string; repairs: Repair[] } {
  const original = text.split("\n");
  const lines = original.map((line) =>
    line.replace(/^[ \t\u00A0]+/, (indent) => indent.replaceAll("\t", "  ").replaceAll("\u00A0", " ")),
  );
  const repairs: Repair[] = [];
  const repair = (index: number, count: number, replacement: string, message: string, fix: string): void => {
    repairs.push({ line: index + 1, message, fix, edit: { lines: count, text: replacement } });
    lines.fill("", index, index + count)[index] = replacement;
  };
  for (let index = 0; index < lines.length && repairs.length < MAX_REPAIRS; ) {
    const line = lines[index] ?? "";
    const entry = ENTRY.exec(line);
    const isEntry = entry !== null && (!entry[1]?.includes("-") || /^:(\s|$)/.test(`${entry[3]}${entry[4]}`));
    const [, prefix = "", key = "", separator = "", rest = ""] = (isEntry ? entry : ITEM.exec(line)) ?? [];
    const first = rest.trim();
    const hasValue = first !== "" && !first.startsWith("#") && !/^&\S+$|^- /.test(first);
    const end = hasValue ? valueEnd(lines, index, key ? prefix.length : prefix.indexOf("-")) : index + 1;
    const head = key ? `${prefix}${key}: ` : prefix;
    const value = [first, ...lines.slice(index + 1, end)];
    const quoted = hasValue && !BLOCK_SCALAR.test(first) ? quote(value, parses) : null;
    if (quoted !== null) {
      const what = key ? `The value of "${key}"` : "This item";
      repair(
        index,
        end - index,
        head + quoted,
        `${what} is not valid YAML without quotes.`,
        "Put it in double quotes.",
      );
    } else if (key && (separator.startsWith("：") || (separator === ":" && first !== ""))) {
      repair(index, 1, head + first, `"${key}" is not followed by a colon and a space.`, `Write "${key}: ".`);
    } else {
      const last = BLOCK_SCALAR.test(first) ? end : index + 1;
      for (let at = index; at < last; at++) {
        const indented = lines[at] ?? "";
        // Inside a block scalar, a tab after the indentation is part of the text.
        if (at > index && original[at]?.startsWith(" ")) lines[at] = original[at] ?? "";
        else if (indented !== original[at] && indented.trim() !== "") {
          repair(at, 1, indented, "YAML cannot be indented with tabs or no-break spaces.", "Indent it with spaces.");
        }
      }
    }
    index = end;
  }
  return { repaired: lines.join("\n"), repairs };
}

/** The line after a value's last: deeper lines belong to it, and so does prose wrapped with no indentation. */
function valueEnd(lines: string[], start: number, indent: number): number {
  let end = start + 1;
  for (let index = end; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const depth = line.search(/\S/);
    if (depth === -1) continue;
    const wrapped = indent === 0 && index === end && /^\p{L}[^:：]*$/u.test(line);
    if (depth <= indent && !wrapped) break;
    end = index + 1;
  }
  return end;
}

/** The value in quotes, or `null` if it needs none or quotes would be a guess. */
function quote(lines: string[], parses: (value: string) => boolean): string | null {
  const text = lines
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ");
  if (lines.length === 1 && /^[\p{L}\d][^:]*$/u.test(text)) return null;
  if (parses(lines.join("\n"))) return null;
  // A deeper line that looks like a key may be one, wrongly indented.
  if (lines.slice(1).some((line) => /^\s*(- )?[a-z_-]+:(\s|$)/.test(line))) return null;
  const mark = text.charAt(0);
  if (mark === '"' || mark === "'") {
    if (text.length > 1 && text.endsWith(mark)) return JSON.stringify(text.slice(1, -1).replaceAll(`\\${mark}`, mark));
    if (!text.includes(mark, 1)) return null;
  }
  if (/^\[[^[\]"']*\]$/.test(text))
    return JSON.stringify(
      text
        .slice(1, -1)
        .split(",")
        .map((item) => item.trim()),
    );
  if (mark === "{" || (mark === "[" && !/\]./.test(text))) return null;
  return JSON.stringify(text);
}
