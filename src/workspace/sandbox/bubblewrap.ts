import { SkillgaugeError } from "../../core/errors.ts";
import { accessRules, type Places, type View } from "./view.ts";

/** `more` takes effect while the root can still be mounted on. */
export function bubblewrapArguments(view: View, places: Places, more: string[] = []): string[] {
  const rules = accessRules(view, places);
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    // Root owns the files under /proc/sys, and needs no capability to write them.
    ...["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
    ...rules.flatMap(({ path, access }) =>
      access === "none" ? ["--tmpfs", path] : [access === "write" ? "--bind" : "--ro-bind", path, path],
    ),
    ...more,
    ...[...view.masked, "/"].flatMap((path) => ["--remount-ro", path]),
    "--",
  ];
}

/** From linux/audit.h and the system call tables: symlink, symlinkat, and io_uring_setup, which could do the same. */
const LINK_CALLS: Partial<Record<NodeJS.Architecture, { audit: number; calls: number[] }>> = {
  x64: { audit: 0xc000003e, calls: [88, 266, 425] },
  arm64: { audit: 0xc00000b7, calls: [36, 425] },
};
const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const [ALLOW, EPERM, X32_CALLS] = [0x7fff0000, 0x00050001, 0x40000000];

/** A seccomp program under which no symbolic link can be made. */
export function noLinksFilter(): Buffer {
  const machine = LINK_CALLS[process.arch];
  if (!machine) {
    throw new SkillgaugeError(
      "no-sandbox",
      `A real agent's commands cannot be sandboxed on ${process.arch}.`,
      "Drop --shell, or use the builtin runner.",
    );
  }
  const { audit, calls } = machine;
  // Each row is an opcode, the rows to skip if true and if false, and an operand.
  const program: [number, number, number, number][] = [
    [LOAD, 0, 0, 4],
    [IF_EQUAL, 0, calls.length + 3, audit],
    [LOAD, 0, 0, 0],
    [IF_AT_LEAST, calls.length + 1, 0, X32_CALLS],
    ...calls.map((call, index): [number, number, number, number] => [IF_EQUAL, calls.length - index, 0, call]),
    [RETURN, 0, 0, ALLOW],
    [RETURN, 0, 0, EPERM],
  ];
  const bytes = Buffer.alloc(8 * program.length);
  program.forEach(([opcode, ifTrue, ifFalse, operand], row) => {
    bytes.set([opcode, 0, ifTrue, ifFalse], 8 * row);
    bytes.writeUInt32LE(operand, 8 * row + 4);
  });
  return bytes;
}
