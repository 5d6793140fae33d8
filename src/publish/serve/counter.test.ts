import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../../../test/support/project.ts";
import { bytesUnder } from "../../../test/support/sites.ts";
import { InstallCounter } from "./counter.ts";

function setUp(out = project()) {
  const keys = join(project(), "keys");
  const clock = { now: "2026-03-01T23:59:59Z" };
  const open = () => {
    const counter = new InstallCounter(out, { keys, now: () => new Date(clock.now) });
    onTestFinished(() => counter.close());
    return counter;
  };
  return { out, keys, clock, open };
}

test("a client counts once for each skill and UTC day, for 30 days", async () => {
  const { clock, open } = setUp();
  const counter = open();
  await Promise.all(["a 1", "a 1", "a 2", "b 1"].map((pair) => counter.record(pair[0]!, `192.0.2.${pair[2]}`)));
  expect(Object.fromEntries(counter.totals())).toEqual({ a: 2, b: 1 });
  clock.now = "2026-03-02T00:00:00Z";
  await counter.record("a", "192.0.2.1");
  clock.now = "2026-03-30T23:59:59Z";
  expect(Object.fromEntries(counter.totals())).toEqual({ a: 3, b: 1 });
  clock.now = "2026-03-31T00:00:00Z";
  expect(Object.fromEntries(counter.totals())).toEqual({ a: 1 });
});

test("two servers share their counts and know each other's clients", async () => {
  const { open } = setUp();
  const [first, second] = [open(), open()];
  expect(second.totals().size).toBe(0);
  await first.record("a", "192.0.2.1");
  expect(second.totals().get("a")).toBe(1);
  await second.record("a", "192.0.2.1");
  expect(first.totals().get("a")).toBe(1);
});

test("the library never holds an address or the key, and a day's marks and key go when it ends", async () => {
  const { out, keys, clock, open } = setUp();
  const counter = open();
  await counter.record("a", "192.0.2.77");
  const reader = new Sqlite(join(out, ".skillgauge/installs.db"));
  const [[mark]] = reader.prepare("SELECT mark FROM seen").raw().all() as [[string]];
  const [key] = Object.values(bytesUnder(keys)).map(String);
  const onDisk = (folder: string) => Buffer.concat(Object.values(bytesUnder(folder))).toString("latin1");
  expect([mark, key!, "192.0.2"].map((text) => onDisk(out).includes(text))).toEqual([true, false, false]);

  clock.now = "2026-03-02T00:00:30Z";
  counter.turnDay();
  expect(onDisk(out).includes(mark)).toBe(false);
  expect(onDisk(keys)).not.toContain(key);
  expect(counter.totals().get("a")).toBe(1);
});

test("no key is put in a folder that others can read", async () => {
  const keys = project();
  chmodSync(keys, 0o777);
  const counter = new InstallCounter(project(), { keys, now: () => new Date(0) });
  await counter.record("a", "192.0.2.1");
  await counter.record("a", "192.0.2.1");
  expect([counter.totals().get("a"), readdirSync(keys)]).toEqual([1, []]);
  counter.close();
});

test("a damaged or newer file is refused and left as it is", () => {
  const damaged = setUp(project({ ".skillgauge/installs.db": "x".repeat(5000) }));
  expect(damaged.open).toThrow("are damaged");
  expect(String(bytesUnder(damaged.out)[".skillgauge/installs.db"])).toBe("x".repeat(5000));
  const newer = setUp(project({ ".skillgauge/.gitignore": "*" }));
  new Sqlite(join(newer.out, ".skillgauge/installs.db")).exec("PRAGMA user_version = 2");
  expect(newer.open).toThrow("newer skillgauge");
});
