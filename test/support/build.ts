import { execFileSync } from "node:child_process";

/** The tests in test/ run the built command, so it has to match the source. */
export default function build() {
  execFileSync(process.execPath, ["scripts/build.mjs", "--no-types"], { stdio: "inherit" });
}
