import { gzipSync } from "node:zlib";
import { type Zippable, zipSync } from "fflate";
import { expect, test } from "vitest";
import { tarGz } from "../../test/support/sites.ts";
import { unpack } from "./unpack.ts";

const SKILL = { name: "SKILL.md", body: "skill" };
const text = (value: string) => new TextEncoder().encode(value);
const zip = (files: Zippable) => Buffer.from(zipSync({ "SKILL.md": text("skill"), ...files }));
const unix = (mode: number) => ({ os: 3, attrs: mode * 2 ** 16 });
const outcome = (archive: Buffer) =>
  unpack(archive, "x").then(
    (files) => files.map(({ path, bytes, executable }) => `${path} ${bytes}${executable ? " x" : ""}`),
    (error) => error.code,
  );

test("both formats give their files and which of them are executable", async () => {
  const expected = ["SKILL.md skill", "bin/é.sh run x", "empty "];
  const tar = await tarGz(
    { name: "./", type: "directory" },
    { ...SKILL, name: "./SKILL.md" },
    { name: "./bin/", type: "directory" },
    { name: "./bin/é.sh", body: "run", mode: 0o4755 },
    { name: "empty" },
  );
  expect(await outcome(tar)).toEqual(expected);
  expect(await outcome(zip({ bin: { "é.sh": [text("run"), unix(0o100755)] }, empty: text("") }))).toEqual(expected);
  expect(await outcome(zip({ "bin\\a": text("a") }))).toEqual(["SKILL.md skill", "bin/a a"]);
});

test.each(["../x", "a/../../x", "/x", "C:x", "..\\x", "a/.. /x", ".git/config", "a/.GIT./x", "a\nb", "SKILL.md/x"])(
  "the path %j is refused in both formats",
  async (name) => {
    expect(await outcome(await tarGz(SKILL, { name, body: "x" }))).toBe("unsafe-archive");
    expect(await outcome(zip({ [name]: text("x") }))).toBe("unsafe-archive");
  },
);

test("links, devices and a file given twice are refused", async () => {
  for (const type of ["symlink", "link", "fifo", "character-device"] as const)
    expect(await outcome(await tarGz(SKILL, { name: "x", type, linkname: "../y" })), type).toBe("unsafe-archive");
  expect(await outcome(zip({ x: [text("../y"), unix(0o120777)] }))).toBe("unsafe-archive");
  expect(await outcome(await tarGz(SKILL, { ...SKILL, name: "./SKILL.md" }))).toBe("unsafe-archive");
});

test("an oversized archive is refused, also when it understates its size", async () => {
  const megabyte = gzipSync(Buffer.alloc(2 ** 20));
  expect(await outcome(Buffer.concat(Array(300).fill(megabyte)))).toBe("archive-too-large");
  const declaring = (size: number) => {
    const archive = zip({ big: new Uint8Array(100_000) });
    archive.writeUInt32LE(size, archive.lastIndexOf("PK\x01\x02") + 24);
    return archive;
  };
  expect(await outcome(declaring(51 * 2 ** 20))).toBe("archive-too-large");
  expect(await outcome(declaring(10))).toBe("bad-archive");
  const many = Array.from({ length: 20_001 }, (_, index) => [`f${index}/`, [text(""), { level: 0 }]]);
  expect(await outcome(zip(Object.fromEntries(many)))).toBe("archive-too-large");
});

test("what is not a skill's archive is refused", async () => {
  const whole = await tarGz(SKILL);
  const wrapped = await tarGz({ ...SKILL, name: "pdf/SKILL.md" });
  for (const archive of ["", "<html>", "PK", gzipSync("x".repeat(600)), whole.subarray(0, 40), wrapped])
    expect(await outcome(Buffer.from(archive))).toBe("bad-archive");
});
