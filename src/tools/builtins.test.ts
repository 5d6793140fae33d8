import { execFileSync } from "node:child_process";
import { existsSync, linkSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { project } from "../../test/support/project.ts";
import { packagePath } from "../core/package.ts";
import { loadBuiltins, RELEASES } from "./builtins.ts";
import { checksumOf } from "./checksum.ts";
import { createRegistry } from "./index.ts";
import { checkManifest } from "./manifest.ts";

const registry = await createRegistry();
const run = (name, input, workingDirectory = ".") => registry.run(name, input, { workingDirectory, runId: "r" });
const FOLDER = packagePath("src/tools/builtins");

describe("releases", () => {
  // Users' locks hold these. Add a line for a new version; never change one.
  const RELEASED = {
    "diff@1.0.0": "1ec898556780ae0774dd61c89ed165dd1061a06139d3cab28229b10a42629502",
    "json_parse@1.0.0": "359366e1ac414319b47c5fa83fa2eb225d819a755ce104a2d65b9353479cf0a3",
    "read_file@1.0.0": "6849d4d327dacf4dfc4ced6353983c0d5ba8e0e12231ecdb0a6465b5511b5354",
    "write_file@1.0.0": "1ac0562e615f18849a0d295db0a0b82652d47da3f76e5a53be3549a93d1e7bb5",
  };

  test("no released version has changed or gone", async () => {
    const found = {};
    for (const [name, versions] of Object.entries(RELEASES)) {
      for (const version of versions) {
        const skill = (await loadBuiltins({ [name]: { version } })).find(({ manifest }) => manifest.name === name)!;
        checkManifest(skill, name);
        found[`${name}@${skill.manifest.version}`] = checksumOf(skill);
      }
    }
    expect(found).toEqual(RELEASED);
  });

  test("a lock from the first release still opens", async () => {
    const skills = Object.fromEntries(
      Object.entries(RELEASED)
        .slice(0, 4)
        .map(([key, checksum]) => [key.split("@")[0], { version: "1.0.0", checksum }]),
    );
    const root = project({ "modellens.lock": { skills, mode: "strict" } });
    const opened = await createRegistry({ lockfilePath: join(root, "modellens.lock") });
    opened.finalize();
    expect(opened.toLock().skills).toEqual(skills);
  });

  test("the lock selects an older version when a newer one ships", async () => {
    const releases = { diff: ["1.0.0", "2.0.0"] };
    expect((await loadBuiltins({ diff: { version: "1.0.0" } }, releases))[0]!.manifest.version).toBe("1.0.0");
    await expect(loadBuiltins({}, releases)).rejects.toThrow("diff-2.0.0.js");
  });

  test.each(readdirSync(FOLDER))("%s imports only Node, covered helpers and pinned packages", (file) => {
    const text = readFileSync(join(FOLDER, file), "utf8");
    const { dependencies } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));
    const covered = text.match(/(?<=^import .* from ")\.\/[\w.-]+(?=";$)/gm) ?? [];
    const imported = [...text.matchAll(/(?:from |await import\(|require\()["`]([^"`]+)/g)].map((match) => match[1]!);
    for (const name of imported.filter((name) => !name.startsWith("node:") && !covered.includes(name))) {
      const [library] = name.split("/");
      expect(text.match(/^\/\/ Uses .*/m)?.[0]).toContain(` ${library}@${dependencies[library!]}`);
    }
  });
});

describe("files", () => {
  function workspace() {
    const outer = project({ "secret.txt": "secret", "root-2/near.txt": "secret", "root/in/a.txt": "inside" });
    const root = join(outer, "root");
    symlinkSync(join(outer, "secret.txt"), join(root, "to-file"));
    symlinkSync(outer, join(root, "up"));
    symlinkSync(join(outer, "new.txt"), join(root, "dangling"));
    symlinkSync("loop", join(root, "loop"));
    symlinkSync("in", join(root, "alias"));
    const untouched = () => {
      expect(readdirSync(outer).sort()).toEqual(["root", "root-2", "secret.txt"]);
      expect(readdirSync(join(outer, "root-2"))).toEqual(["near.txt"]);
      for (const file of ["secret.txt", "root-2/near.txt"])
        expect(readFileSync(join(outer, file), "utf8")).toBe("secret");
    };
    return { outer, root, untouched };
  }

  test("writes through missing folders and inner links, and reads back exactly", async () => {
    const { root } = workspace();
    const content = "\uFEFFé\r\n";
    const written = await run("write_file", { path: "./alias/x/../y/b.txt", content }, root);
    expect(written).toEqual({ success: true, data: { path: "alias/y/b.txt", size_bytes: 7 } });
    expect((await run("read_file", { path: "in\\y\\b.txt" }, root)).data).toBe(content);
    await run("write_file", { path: "in/a.txt", content: "x" }, root);
    expect((await run("read_file", { path: "in/a.txt" }, root)).data).toBe("x");
  });

  test("refuses each way out, in words that hold no absolute path", async () => {
    const { outer, root, untouched } = workspace();
    const ways = ["../secret.txt", "in/../../secret.txt", "..\\secret.txt", "../root-2/near.txt", "../root/in/a.txt"];
    for (const path of [
      ...ways,
      "to-file",
      "up/secret.txt",
      "up/new/deep.txt",
      "dangling",
      "loop",
      "C:\\x",
      "a\0b",
      "",
    ]) {
      for (const output of [
        await run("read_file", { path }, root),
        await run("write_file", { path, content: "" }, root),
      ]) {
        expect(output.error, path).toMatch(/outside the working|must be relative|not a file name/);
        expect(output.error).not.toContain(outer);
      }
    }
    const path = join(outer, "secret.txt");
    expect((await run("read_file", { path }, root)).error).toContain("must be relative");
    expect((await run("write_file", { path, content: "" }, root)).error).toContain("must be relative");
    linkSync(path, join(root, "hard"));
    expect((await run("write_file", { path: "hard", content: "" }, root)).error).toContain("hard link");
    untouched();
  });

  test("no path leaves the root", async () => {
    const { outer, root, untouched } = workspace();
    const part = fc.constantFrom(
      "..",
      ".",
      "",
      "in",
      "up",
      "alias",
      "root",
      "root-2",
      "near.txt",
      "secret.txt",
      "to-file",
      "dangling",
      "new",
    );
    const paths = fc.tuple(fc.array(part, { minLength: 1, maxLength: 5 }), fc.constantFrom("/", "\\"), fc.boolean());
    const property = fc.asyncProperty(paths, async ([parts, separator, absolute]) => {
      // Whatever the guard does, these paths stay within this test's own folder.
      fc.pre(
        parts.filter((name) => name === "..").length <= 1 &&
          parts[0] !== "" &&
          !(parts.includes("..") && (absolute || parts.includes("up"))),
      );
      const path = (absolute ? `${outer}/` : "") + parts.join(separator);
      expect((await run("read_file", { path }, root)).data).not.toBe("secret");
      await run("write_file", { path, content: "changed" }, root);
      untouched();
    });
    await fc.assert(property, { seed: 3, numRuns: 500 });
  });

  test("names what cannot be read or written", async () => {
    const big = "x".repeat(2 ** 20 + 1);
    const root = project({ big, binary: new Uint8Array([0xff, 0xfe, 0xfd]), "folder/a": "" });
    execFileSync("mkfifo", [join(root, "pipe")]);
    const causes = { big: "1 MiB", binary: "not UTF-8", folder: "a folder", pipe: "not a regular", no: "no such file" };
    for (const [path, cause] of Object.entries(causes))
      expect((await run("read_file", { path }, root)).error).toContain(cause);
    for (const path of ["folder", "pipe"])
      expect((await run("write_file", { path, content: "" }, root)).error).toContain(causes[path]);
    expect((await run("write_file", { path: "new", content: big }, root)).error).toContain("1 MiB");
    expect(existsSync(join(root, "new"))).toBe(false);
  });
});

describe("json_parse", () => {
  const parse = (content, schema?) => run("json_parse", { content, schema });

  test("gives the value, or where the syntax breaks", async () => {
    expect(await parse("null")).toEqual({ success: true, data: null });
    expect((await parse('{\n"a": 1,\n}')).error).toBe(
      "The content is not JSON: property name expected at line 3, column 1.",
    );
  });

  test("lists every violation with its path", async () => {
    const item = { properties: { n: { minimum: 1 }, at: { format: "date" } }, additionalProperties: false };
    const schema = { $defs: { item }, required: ["id"], properties: { list: { items: { $ref: "#/$defs/item" } } } };
    expect((await parse('{"list": [{"n": 0}, {"at": "soon", "x": 1}]}', schema)).error).toBe(
      "The value does not fit the schema: / must have required property 'id'; /list/0/n must be >= 1; " +
        '/list/1 must NOT have additional properties ("x"); /list/1/at must match format "date".',
    );
  });

  test.each([
    { prefixItems: [{ type: "string" }] },
    { items: [{ type: "string" }] },
    { $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] },
    { $id: "same", $async: true, items: { type: "string" } },
    { $id: "same", contains: { type: "string" } },
  ])("reads %j", async (schema) => {
    expect([(await parse('["a"]', schema)).success, (await parse("[1]", schema)).success]).toEqual([true, false]);
  });

  test("survives schemas that are invalid, endless or slow", async () => {
    expect((await parse("1", { type: "whole" })).error).toContain("The schema is not valid: /type");
    expect((await parse("1", { $ref: "other.json" })).error).toContain("The schema is not valid");
    expect((await parse("1", { allOf: [{ $ref: "#" }] })).error).toContain("without end");
    expect((await parse(`"${"a".repeat(60)}!"`, { pattern: "^(a+)+$" })).error).toContain("takes too long");
  });
});

describe("diff", () => {
  const applies = async (original, modified) => {
    const { data } = await run("diff", { original, modified });
    expect(applyPatch(original, data as string, { autoConvertLineEndings: false })).toBe(modified);
  };

  test("applied to the original, it gives the modified text", async () => {
    const piece = fc.constantFrom("a", "b", "\n", "\n", "\r\n", " ", "--- x", "+++", "@@", "\\", "é");
    const text = fc.array(piece, { maxLength: 40 }).map((pieces) => pieces.join(""));
    await fc.assert(fc.asyncProperty(text, text, applies), { seed: 3, numRuns: 1000 });
  });

  test("stays correct past the edit limit", async () => {
    const lines = (mark) => Array.from({ length: 2100 }, (_, index) => `${mark}${index}`).join("\n");
    await applies(lines("a"), `${lines("b")}\n`);
    await applies("", lines("b"));
  });
});
