// @ts-check
// Uses diff@10.0.1.

export const manifest = {
  name: "diff",
  version: "1.0.0",
  description: "Compare two texts line by line and return a unified diff, which is empty if they are the same.",
  tags: ["text"],
  inputSchema: {
    type: "object",
    required: ["original", "modified"],
    properties: {
      original: { type: "string", description: "The earlier text itself, not a file name." },
      modified: { type: "string", description: "The later text itself, not a file name." },
    },
    additionalProperties: false,
  },
  outputSchema: { type: "string" },
};

const MAX_LENGTH = 1024 * 1024;
/** The search for the shortest diff is quadratic in this. A count, unlike a deadline, is the same on every machine. */
const MAX_EDITS = 2000;

/** @type {typeof import("diff") | undefined} */
let library;

/** @param {{ original: string, modified: string }} input */
export async function run({ original, modified }) {
  if (Math.max(original.length, modified.length) > MAX_LENGTH) {
    return { success: false, error: "A text is over the limit of 1 MiB." };
  }
  if (original === modified) return { success: true, data: "" };
  library ??= await import("diff");
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: library.FILE_HEADERS_ONLY };
  const patch = library.createTwoFilesPatch("original", "modified", original, modified, undefined, undefined, options);
  return { success: true, data: patch ?? replacement(original, modified) };
}

/**
 * One hunk that removes every line and adds every line.
 * @param {string} original
 * @param {string} modified
 */
function replacement(original, modified) {
  const [removed, added] = [side("-", original), side("+", modified)];
  return `--- original\n+++ modified\n@@ ${removed.range} ${added.range} @@\n${removed.body}${added.body}`;
}

/**
 * @param {string} sign
 * @param {string} text
 */
function side(sign, text) {
  const lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const end = text === "" || text.endsWith("\n") ? "" : "\n\\ No newline at end of file\n";
  return {
    range: `${sign}${text === "" ? 0 : 1},${lines.length}`,
    body: lines.map((line) => sign + line).join("") + end,
  };
}
