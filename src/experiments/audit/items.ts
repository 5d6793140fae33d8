import { SkillgaugeError } from "../../core/errors.ts";
import { toLf } from "../../core/text.ts";
import { requireDocument } from "../../library/parse/document.ts";
import { type Field, openDocument } from "../../library/parse/field.ts";

export const CODE = "pairs-unreadable";

/** The entries of a file of labels: a list, bare or under `key`. */
export function itemsIn(path: string, key: string): Field[] {
  const top = openDocument(requireDocument(path, CODE), {
    file: path,
    misread: "suite-syntax",
    unreadable: "suite-unreadable",
    report(code, line, message, fix) {
      if (code === "suite-unreadable") throw new SkillgaugeError(CODE, `${path}:${line}: ${message}`, fix);
    },
  });
  return (top.get(key).present ? top.get(key) : top).list();
}

export function describeFault(field: Field, fault: string): string {
  return `${field.origin.file}:${field.line}: ${field.label} ${fault}.`;
}

export function refusal(field: Field, fault: string, hint: string): SkillgaugeError {
  return new SkillgaugeError(CODE, describeFault(field, fault), hint);
}

export function requiredText(item: Field, key: string, hint: string): string {
  const value = item.get(key).text();
  if (value === undefined) throw refusal(item, `has no "${key}"`, hint);
  return toLf(value).trim();
}
