import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import diff from "highlight.js/lib/languages/diff";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import powershell from "highlight.js/lib/languages/powershell";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";

const SCRIPTS = { bash, powershell, python, ruby, typescript };
const OTHERS = { cpp, csharp, css, diff, dockerfile, go, ini, java, json, rust, sql, xml, yaml };

for (const [name, language] of Object.entries({ ...SCRIPTS, ...OTHERS })) hljs.registerLanguage(name, language);
hljs.registerAliases(["javascript", "js", "jsx", "mjs", "cjs", "node"], { languageName: "typescript" });
hljs.registerAliases(["shell", "console"], { languageName: "bash" });
hljs.registerAliases(["csproj", "props", "targets"], { languageName: "xml" });
hljs.registerAliases("c", { languageName: "cpp" });

/** A longer text would hold the page up. */
const MOST_CHARACTERS = 200_000;

/** Escaped HTML, or an empty string where the text is best left plain. */
export function highlight(code: string, language: string): string {
  if (code.length > MOST_CHARACTERS || !hljs.getLanguage(language)) return "";
  return hljs.highlight(code, { language, ignoreIllegals: true }).value;
}

/** By the program that its first line names, or else by its extension or name. */
export function languageOf(path: string, text: string): string {
  return /^#!.{0,100}?\b(bash|zsh|sh|python|ruby|node)/.exec(text)?.[1] ?? path.replace(/.*[./]/s, "");
}
