import { decode } from "../core/encoding.ts";
import type { FileData } from "../core/files.ts";
import { compareText } from "../core/text.ts";
import { zipMembers } from "../core/zip.ts";

const MAX_PAGES = 100;
const MAX_UNPACKED_BYTES = 16 * 2 ** 20;
const MAX_LISTED_ENTRIES = 200;

/** A file as a judge or a check can take it in. */
export interface ReadableFile {
  path: string;
  size: number;
  /** `null` for plain text. */
  type: string | null;
  /** `null` when none could be extracted. */
  text: string | null;
}

/** By the first bytes, read as Latin-1: an arm can give a file any name. */
const SIGNATURES: [string, string][] = [
  ["\x89PNG", "PNG image"],
  ["\xFF\xD8\xFF", "JPEG image"],
  ["GIF8", "GIF image"],
  ["RIFF", "WebP image, WAV sound or AVI video"],
  ["\x1F\x8B", "gzip archive"],
  ["SQLite format 3", "SQLite database"],
  ["PAR1", "Parquet table"],
  ["ID3", "MP3 sound"],
];

/** Each is a ZIP of XML files, known by the parts that hold its text. */
const DOCUMENTS: [string, RegExp][] = [
  ["Word document", /^word\/(?:document|footnotes|comments)\.xml$/],
  ["PowerPoint deck", /^ppt\/slides\/slide\d+\.xml$/],
  ["Excel workbook", /^xl\/(?:sharedStrings|worksheets\/sheet\d+)\.xml$/],
  ["OpenDocument file", /^content\.xml$/],
];
const SHARED_STRINGS = "xl/sharedStrings.xml";

export async function readableFile({ path, content, encoding }: FileData): Promise<ReadableFile> {
  const size = Buffer.byteLength(content, encoding);
  // A PDF may be all ASCII, and its source is no easier to read for that.
  if (encoding === "utf8" && !content.startsWith("%PDF-")) return { path, size, type: null, text: content };
  const bytes = Buffer.from(content, encoding);
  const start = bytes.toString("latin1", 0, 16);
  const reader = start.startsWith("%PDF-") ? readPdf : start.startsWith("PK\x03\x04") ? readZip : undefined;
  const type = SIGNATURES.find(([signature]) => start.startsWith(signature))?.[1] ?? "binary";
  const damaged = { type: `${reader === readPdf ? "PDF" : "ZIP archive"} that cannot be opened`, text: null };
  return { path, size, ...(reader ? await reader(bytes).catch(() => damaged) : { type, text: null }) };
}

/** A check on a document reads the same extracted text as the judge. */
export async function asCheckedFile(file: FileData): Promise<FileData> {
  const { text } = await readableFile(file);
  return text === null ? file : { path: file.path, content: text, encoding: "utf8" };
}

type Reading = Pick<ReadableFile, "type" | "text">;

async function readPdf(bytes: Buffer): Promise<Reading> {
  const { getDocumentProxy } = await import("unpdf");
  const pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
  try {
    const pages: string[] = [];
    for (let number = 1; number <= Math.min(pdf.numPages, MAX_PAGES); number++) {
      const { items } = await (await pdf.getPage(number)).getTextContent();
      pages.push(items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join(""));
    }
    return { type: `${pdf.numPages}-page PDF`, text: pages.join("\n\n").trim() || null };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function readZip(bytes: Buffer): Promise<Reading> {
  const names: string[] = [];
  let unpacked = 0;
  const entries = new Map<string, string>();
  for await (const { name, size, read } of zipMembers(bytes)) {
    names.push(name);
    if (!DOCUMENTS.some(([, parts]) => parts.test(name))) continue;
    unpacked += size;
    if (unpacked <= MAX_UNPACKED_BYTES) entries.set(name, decode(await read()));
  }
  const [type, wanted] = DOCUMENTS.find(([, parts]) => names.some((name) => parts.test(name))) ?? [];
  if (!type || !wanted) return { type: "ZIP archive", text: names.slice(0, MAX_LISTED_ENTRIES).join("\n") };
  const xml = (name: string): string => entries.get(name) ?? "";
  const shared = xml(SHARED_STRINGS)
    .split(/(?=<si\b)/)
    .slice(1)
    .map(plain);
  const number = (name: string): number => Number(/\d+/.exec(name)?.[0] ?? (name.includes("document") ? 0 : 1));
  const texts = [...entries.keys()]
    .filter((name) => wanted.test(name) && name !== SHARED_STRINGS)
    .sort((a, b) => number(a) - number(b) || compareText(a, b))
    .map((name) => (name.startsWith("xl/") ? sheetText(xml(name), shared) : plain(xml(name))));
  return { type, text: texts.filter(Boolean).join("\n\n") || null };
}

/** A line for each cell that holds something: its address, its formula and its value. */
function sheetText(xml: string, shared: string[]): string {
  const inner = (cell: string, tag: string): string =>
    plain(new RegExp(`<${tag}(?: [^<>]*)?>([^<]*)</${tag}>`).exec(cell)?.[1] ?? "");
  return xml
    .split("<c ")
    .slice(1)
    .flatMap((cell) => {
      const attributes = cell.slice(0, cell.indexOf(">"));
      const [formula, stored] = [inner(cell, "f"), inner(cell, "v")];
      const value = /\bt="s"/.test(attributes) ? shared[Number(stored)] : stored || inner(cell, "t");
      const shown = [formula && `=${formula}`, value].filter(Boolean).join(" → ");
      return shown ? [`${/\br="(\w+)"/.exec(attributes)?.[1] ?? "?"}: ${shown}`] : [];
    })
    .join("\n");
}

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function plain(xml: string): string {
  return xml
    .replace(/<\/(?:w:p|a:p|text:[ph])>|<(?:w:br|a:br|text:line-break)\b[^<>]*>/g, "\n")
    .replace(/<(?:w:tab|text:tab|text:s)\/>/g, " ")
    .replace(/<[^<>]*>/g, "")
    .replace(/&(?:#(x[\dA-Fa-f]{1,5}|\d{1,6})|(amp|lt|gt|quot|apos));/g, (_, code?: string, name = "") =>
      code ? String.fromCodePoint(Number(`0${code}`)) : (ENTITIES[name] ?? ""),
    )
    .trim();
}
