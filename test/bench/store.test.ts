import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "libsql";
import { expect, test } from "vitest";
import { CLI } from "../support/cli.ts";
import {
  filesUnder,
  ID,
  kindOf,
  measurementIn,
  PLANTED,
  plantedLibrary,
  plantedReply,
  plantedServer,
} from "../support/planted.ts";
import { project } from "../support/project.ts";

const CAN_MOUNT = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "tmpfs", "/mnt"]).status === 0;

test("two runs at once, each of one column, leave both in the measurement", async () => {
  const root = plantedLibrary();
  const server = await plantedServer();
  const runs = await Promise.all(["trigger", "uplift"].map((column) => server.bench(root, ID, "--only", column)));
  expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  expect((await server.bench(root, ID)).json).toMatchObject({ skills: [PLANTED], calls: { made: 0 } });
});

test("two identical runs at once pay once and score the same replies, though the model never repeats itself", async () => {
  const root = plantedLibrary();
  const server = await plantedServer(async (call) => {
    await sleep(50);
    return kindOf(call) === "answer"
      ? { text: `${(plantedReply(call) as { text: string }).text} #${call.index}` }
      : undefined;
  });
  const runs = await Promise.all([server.bench(root, ID), server.bench(root, ID)]);
  for (const { code, json } of runs) expect([code, json.skills[0]]).toMatchObject([0, PLANTED]);
  const { tasks, attempts } = measurementIn(root).uplift;
  expect([server.calls.length, attempts]).toEqual([101, 1]);
  rmSync(join(root, "measurements"), { recursive: true });
  expect((await server.bench(root, ID)).json.calls.made).toBe(0);
  expect(measurementIn(root).uplift.tasks).toEqual(tasks);
});

test("a damaged store gives the right figures or a clear error, and no measurement is harmed", async () => {
  const root = plantedLibrary();
  const server = await plantedServer();
  await server.bench(root, ID);
  const path = join(root, ".skillgauge/trials.db");
  const database = new Sqlite(path);
  database.exec("PRAGMA journal_mode = DELETE");
  database.close();
  const good = readFileSync(path);
  const replace = (bytes: Buffer) => {
    for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
    writeFileSync(path, bytes);
  };

  const measured = filesUnder(join(root, "measurements"));
  for (const bytes of [Buffer.alloc(9000, "garbage"), good.subarray(0, good.length / 2)]) {
    replace(bytes);
    const { code, json } = await server.bench(root, ID, "--fresh");
    expect([code, json.error]).toMatchObject([
      2,
      { code: "store-corrupt", hint: expect.stringContaining("Delete it") },
    ]);
    expect(filesUnder(join(root, "measurements"))).toEqual(measured);
  }

  // One verdict is turned round, and one answer is no longer UTF-8.
  const flipped = Buffer.from(good);
  flipped.write("B", flipped.lastIndexOf('food.\\",\\"winner\\":\\"A') + 'food.\\",\\"winner\\":\\"'.length);
  flipped.writeUInt8(0xff, flipped.lastIndexOf("Plain answer"));
  replace(flipped);
  rmSync(join(root, "measurements"), { recursive: true });
  expect((await server.bench(root, ID)).json).toMatchObject({ skills: [PLANTED], calls: { made: 2 } });
});

test("a full disk is a clear error that harms no measurement, and the run goes on once there is room", async () => {
  const root = plantedLibrary();
  const server = await plantedServer();
  await server.bench(root, ID);
  const [out, seen] = [project(), project()];
  // The mount lives and dies with this shell. Where mounting is not allowed, a limit on file size stands in.
  const script = `${CAN_MOUNT ? 'mount -t tmpfs -o size=400k tmpfs "$OUT"' : ""}
    cp -R measurements "$OUT"
    (${CAN_MOUNT ? "" : "ulimit -f 400;"} "$@" >"$SEEN/full.json"; echo $?)
    cp -R "$OUT/measurements" "$SEEN"
    ${CAN_MOUNT ? 'mount -t tmpfs -o remount,size=20m tmpfs "$OUT"' : ""}
    "$@" >"$SEEN/resumed.json"`;
  const bench = [process.execPath, CLI, "bench", ID, ...server.flags, "--out", out, "--fresh", "--json"];
  const [program, ...args] = [...(CAN_MOUNT ? ["unshare", "-rm"] : []), "sh", "-c", script, "sh", ...bench];
  const child = spawn(program!, args, {
    cwd: root,
    env: { PATH: process.env.PATH, HOME: seen, OUT: out, SEEN: seen },
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [code] = await Promise.all([text(child.stdout), once(child, "close")]);
  const read = (name: string) => JSON.parse(readFileSync(join(seen, name), "utf8"));
  expect([Number(code), read("full.json").error.code]).toEqual(CAN_MOUNT ? [3, "disk-full"] : [2, "cannot-write"]);
  expect(filesUnder(join(seen, "measurements"))).toEqual(filesUnder(join(root, "measurements")));
  expect(read("resumed.json").skills[0]).toMatchObject(PLANTED);
  expect(read("resumed.json").calls.reused).toBeGreaterThan(0);
});
