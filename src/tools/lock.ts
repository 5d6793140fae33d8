import { compareText } from "../core/text.ts";
import { RELEASES } from "./builtins.ts";

export const LOCK_FILE = "modellens.lock";

type Pins = Record<string, { version: string; checksum: string }>;

export interface Mismatch {
  name: string;
  code: "lock-version" | "lock-checksum" | "lock-unlisted" | "lock-unregistered";
  message: string;
  fix: string;
}

const RELOCK = "Run `skillgauge tools lock`";

/** Each way in which the skills at hand differ from the lock, by name. */
export function mismatches(locked: Pins, actual: Pins): Mismatch[] {
  const [pins, found] = [new Map(Object.entries(locked)), new Map(Object.entries(actual))];
  return [...new Set([...pins.keys(), ...found.keys()])].sort(compareText).flatMap((name): Mismatch[] => {
    const [pin, skill] = [pins.get(name), found.get(name)];
    const builtin = Object.hasOwn(RELEASES, name);
    const one = (code: Mismatch["code"], message: string, fix: string): Mismatch[] => [{ name, code, message, fix }];
    if (skill === undefined) {
      const fix = `Name its file under \`tools\` in skillgauge.yaml, or register it. ${RELOCK} to drop it.`;
      return one("lock-unregistered", `${name} is in the lock but is not registered.`, fix);
    }
    if (pin === undefined) return one("lock-unlisted", `${name} is missing from the lock.`, `${RELOCK} to add it.`);
    if (pin.version !== skill.version) {
      return one(
        "lock-version",
        `${name} is locked at version ${pin.version}, but is at version ${skill.version}.`,
        `${RELOCK} to accept ${skill.version}, or ${builtin ? "install a skillgauge that ships" : "restore"} ${pin.version}.`,
      );
    }
    if (pin.checksum === skill.checksum) return [];
    return one(
      "lock-checksum",
      `${name} ${skill.version} has the checksum ${skill.checksum.slice(0, 12)}…, but the lock says ${pin.checksum.slice(0, 12)}….`,
      builtin
        ? "A released built-in never changes: reinstall skillgauge, or delete this entry and run `skillgauge tools lock`."
        : "Its code or manifest changed: undo that, or raise its version and run `skillgauge tools lock`.",
    );
  });
}
