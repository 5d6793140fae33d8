import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { answerForJudge } from "../graders/blind.ts";
import { fileEvidence } from "../graders/record.ts";
import { readableFile } from "./document-text.ts";

const file = (bytes: Uint8Array) => ({
  path: "out",
  content: Buffer.from(bytes).toString("base64"),
  encoding: "base64",
});
const read = (bytes: Uint8Array) => readableFile(file(bytes));
const zip = (parts: Record<string, string>) =>
  zipSync(Object.fromEntries(Object.entries(parts).map(([name, text]) => [name, strToU8(text)])));

const PDF = `%PDF-1.4
1 0 obj <</Type /Catalog /Pages 2 0 R>> endobj
2 0 obj <</Type /Pages /Kids [3 0 R] /Count 1>> endobj
3 0 obj <</Type /Page /Parent 2 0 R /MediaBox [0 0 300 300] /Contents 4 0 R
/Resources <</Font <</F1 <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >> >> endobj
4 0 obj <</Length 44>> stream
BT /F1 12 Tf 20 200 Td (High tide 6:40) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
%%EOF`;

test.for([
  [
    "Word document",
    { "word/document.xml": "<w:p><w:t>Fish &amp; </w:t><w:t>chips</w:t></w:p><w:p><w:t>&#x20AC;&#53;</w:t></w:p>" },
    "Fish & chips\n€5",
  ],
  [
    "PowerPoint deck",
    { "ppt/slides/slide10.xml": "<a:p>Ten</a:p>", "ppt/slides/slide2.xml": "<a:p>Two</a:p>" },
    "Two\n\nTen",
  ],
  [
    "Excel workbook",
    {
      "xl/sharedStrings.xml": "<sst><si><t>Item</t></si><si><r><t>To</t></r><r><t>tal</t></r></si></sst>",
      "xl/worksheets/sheet1.xml":
        '<row><c r="A1" t="s"><v>1</v></c><c r="B1"><f>SUM(B2:B9)</f><v>42</v></c><c r="C1" s="1"/><c r="D1" t="inlineStr"><is><t>x</t></is></c></row>',
    },
    "A1: Total\nB1: =SUM(B2:B9) → 42\nD1: x",
  ],
  ["OpenDocument file", { "content.xml": "<text:h>Title</text:h><text:p>Body</text:p>" }, "Title\nBody"],
  ["ZIP archive", { "a.txt": "1", "b/c.txt": "2" }, "a.txt\nb/c.txt"],
] as const)("extracts the text of a %s", async ([type, parts, text]) => {
  expect(await read(zip(parts))).toMatchObject({ type, text });
});

test("extracts a PDF's text, whether or not the file is ASCII", async () => {
  const expected = { type: "1-page PDF", text: "High tide 6:40" };
  expect(await read(strToU8(PDF))).toMatchObject(expected);
  expect(await readableFile({ path: "out", content: PDF, encoding: "utf8" })).toMatchObject(expected);
});

test("says that a damaged file is damaged, and does not unpack a huge one", async () => {
  expect(await read(strToU8("%PDF-1.4 nothing"))).toMatchObject({ type: "PDF that cannot be opened", text: null });
  expect(await read(strToU8("PK\x03\x04 nothing"))).toMatchObject({ type: "ZIP archive that cannot be opened" });
  expect(await read(zip({ "word/document.xml": "a".repeat(17 * 2 ** 20) }))).toMatchObject({ text: null });
});

test("the judge gets a binary file's name, type and size, and any text in it", async () => {
  const files = await Promise.all([Buffer.from("89504e470d0a", "hex"), strToU8(PDF)].map(file).map(fileEvidence));
  expect(answerForJudge({ text: "Done.", files }, ["tides"], "Task")).toBe(
    `Done.\n\n[File out: PNG image, 6 bytes]\n\n[File out: 1-page PDF, ${PDF.length} bytes. Its text, without layout:]\nHigh tide 6:40`,
  );
});
