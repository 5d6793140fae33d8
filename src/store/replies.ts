import { existsSync, mkdirSync, statfsSync } from "node:fs";
import { hostname } from "node:os";
import { dirname } from "node:path";
import type Database from "libsql";
import { sha256 } from "../core/digest.ts";
import { hasEnded } from "../core/environment.ts";
import { messageOf, orElse, SkillgaugeError } from "../core/errors.ts";
import { IGNORE_FILE, writeError, writeIgnoreFile } from "../core/files.ts";
import { folderHolding } from "../library/discover/targets.ts";
import { runGit } from "../library/git.ts";
import { outputPath } from "./output.ts";

const STORE_FILE = ".skillgauge/trials.db";
const STORE_VERSION = 1;
/** SQLite needs this much for its shared index alone. */
const LEAST_FREE_BYTES = 64 * 1024;
/** Our statements are fixed, so a table or a column that is not as they expect is damage too. */
const DAMAGE =
  /malformed|not a database|corrupt|unsupported file format|no such (?:table|column)|has \d+ columns|constraint/i;
const START_OVER =
  "Delete it, with any -wal and -shm file beside it, and run the command again. Measurements are kept elsewhere " +
  "and are intact; only stored replies will be asked for again.";

// With WAL and `synchronous = NORMAL` a killed process loses nothing; only a power cut can lose the last replies.
// Each checkpoint waits for the disk with every call held up, so there are a tenth as many as by default.
// The trigger ends a claim in the same commit that stores its reply.
const SETUP = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA wal_autocheckpoint = 10000;
  PRAGMA temp_store = MEMORY;
  CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, value TEXT NOT NULL, checksum TEXT NOT NULL, stored_at INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS fresh_runs (job TEXT PRIMARY KEY, started_at INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS claims (key TEXT PRIMARY KEY, host TEXT NOT NULL, pid INTEGER NOT NULL, renewed_at INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TEMP TRIGGER stored AFTER INSERT ON main.replies BEGIN DELETE FROM claims WHERE key = NEW.key; END;
  PRAGMA user_version = ${STORE_VERSION};`;

// libsql aborts the whole process on text that is not UTF-8, which one flipped bit can make, so it only reads bytes.
const SELECT_REPLY = `
  SELECT CAST(value AS BLOB) AS value, CAST(checksum AS BLOB) AS checksum, CAST(stored_at AS INTEGER) AS stored_at
  FROM replies WHERE key = ? AND stored_at BETWEEN ? AND ?`;

/** How far ahead of the clock a reply may be dated. One dated later would pass for fresh for ever. */
const CLOCK_SKEW_MS = 60_000;
/** A claim that has not been renewed for this long is that of a process which is stopped, or gone from another host. */
const CLAIM_MS = 15_000;

/** Every reply that was paid for, in SQLite. Several processes may share it. */
export class ReplyStore {
  readonly #path: string;
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();
  readonly #host = sha256(hostname()).slice(-16);
  #renewal: NodeJS.Timeout | undefined;

  private constructor(path: string, database: Database.Database) {
    this.#path = path;
    this.#database = database;
  }

  /** The store under `out`, if there is one. One that git tracks may be a stranger's, who chose its replies. */
  static async find(out: string): Promise<ReplyStore | undefined> {
    const path = outputPath(out, STORE_FILE);
    const folder = dirname(path);
    if (existsSync(folder) && folderHolding(folder, [".git"]) !== null) {
      const { stdout } = await runGit(folder, ["ls-files", "-z"]);
      if (/(^|\0)trials\.db/i.test(stdout.toString()))
        throw new SkillgaugeError(
          "store-tracked",
          `Git tracks the trial store ${path}, so its replies could be anyone's.`,
          "If it is yours, run `git rm --cached .skillgauge/trials.db*`. If not, delete it, or use --out DIR.",
        );
    }
    return existsSync(path) ? ReplyStore.open(out) : undefined;
  }

  static async open(out: string): Promise<ReplyStore> {
    const path = outputPath(out, STORE_FILE);
    const ignore = outputPath(out, IGNORE_FILE);
    const { default: Sqlite } = await import("libsql");
    // Switching a new file to WAL fails at once, without waiting, if another process is doing the same.
    for (let attempt = 1; ; attempt++) {
      let database: Database.Database | undefined;
      try {
        mkdirSync(dirname(path), { recursive: true });
        writeIgnoreFile(ignore);
        database = new Sqlite(path);
        database.exec("PRAGMA busy_timeout = 30000");
        const [version] = database.prepare("PRAGMA user_version").raw().get() as [number];
        if (version > STORE_VERSION) {
          throw new SkillgaugeError(
            "store-too-new",
            `${path} was written by a newer skillgauge.`,
            `Upgrade skillgauge. If none has been here, the file is damaged. ${START_OVER}`,
          );
        }
        database.exec(SETUP);
        return new ReplyStore(path, database);
      } catch (error) {
        database?.close();
        if (attempt === 50 || !/locked|busy/i.test(messageOf(error))) throw storeError(path, error);
        await new Promise((resolve) => setTimeout(resolve, 20 * attempt));
      }
    }
  }

  /** What was stored under `key` between `since` and now. A value that no longer fits its checksum is not there. */
  get(key: string, since: number): { value: unknown; storedAt: number } | undefined {
    const [text, sum, storedAt] = this.#row(SELECT_REPLY, [key, since, Date.now() + CLOCK_SKEW_MS])?.map(String) ?? [];
    const whole = text !== undefined && sum === checksum(key, text);
    return whole ? { value: JSON.parse(text), storedAt: Number(storedAt) } : undefined;
  }

  /** Takes on the making of a reply, unless a living process has. `release` ends the claim. */
  claim(key: string): boolean {
    const now = Date.now();
    this.#renewal ??= setInterval(() => orElse(() => this.#renew(), 0), CLAIM_MS / 5).unref();
    if (this.#run("INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?)", [key, this.#host, process.pid, now]) > 0)
      return true;
    const sql = "SELECT host = ?, CAST(pid AS INTEGER), CAST(renewed_at AS INTEGER) FROM claims WHERE key = ?";
    const [local, pid = 0, renewedAt = 0] = this.#row(sql, [this.#host, key])?.map(Number) ?? [];
    const abandoned = Math.abs(now - renewedAt) > CLAIM_MS || (local === 1 && hasEnded(pid));
    return (
      abandoned &&
      this.#run("DELETE FROM claims WHERE key = ? AND renewed_at = ?", [key, renewedAt]) > 0 &&
      this.claim(key)
    );
  }

  release(key: string): void {
    this.#run("DELETE FROM claims WHERE key = ? AND host = ? AND pid = ?", [key, this.#host, process.pid]);
  }

  #renew(): number {
    return this.#run("UPDATE claims SET renewed_at = ? WHERE host = ? AND pid = ?", [
      Date.now(),
      this.#host,
      process.pid,
    ]);
  }

  /** Stores `value` unless the key is taken, and says whether it did. */
  add(key: string, value: unknown, now: number): boolean {
    return this.#write("IGNORE", key, value, now);
  }

  put(key: string, value: unknown, now: number): void {
    this.#write("REPLACE", key, value, now);
  }

  #write(onConflict: "IGNORE" | "REPLACE", key: string, value: unknown, now: number): boolean {
    const text = JSON.stringify(value);
    const sql = `INSERT OR ${onConflict} INTO replies VALUES (?, ?, ?, ?)`;
    return this.#run(sql, [key, text, checksum(key, text), now]) > 0;
  }

  /** When an unfinished `--fresh` run of this job began. Its replies count as fresh, so that it can be resumed. */
  freshSince(job: string): number | undefined {
    return this.#row("SELECT CAST(started_at AS INTEGER) AS started_at FROM fresh_runs WHERE job = ?", [job])?.[0] as
      | number
      | undefined;
  }

  beginFresh(job: string, now: number): void {
    this.#run("INSERT OR IGNORE INTO fresh_runs VALUES (?, ?)", [job, now]);
  }

  endFresh(job: string): void {
    this.#run("DELETE FROM fresh_runs WHERE job = ?", [job]);
  }

  /** Runs `work` while no other process that shares the store does the same. */
  exclusively<T>(work: () => T): T {
    this.#guard(() => this.#database.exec("BEGIN IMMEDIATE"));
    try {
      return work();
    } finally {
      this.#guard(() => this.#database.exec("ROLLBACK"));
    }
  }

  close(): void {
    clearInterval(this.#renewal);
    this.#database.close();
  }

  #row(sql: string, values: (string | number)[]): unknown[] | undefined {
    return this.#guard(() => this.#statement(sql).raw().get(values) as unknown[] | undefined);
  }

  /** Gives the number of rows changed. */
  #run(sql: string, values: (string | number)[]): number {
    return this.#guard(() => this.#statement(sql).run(values).changes);
  }

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #guard<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw storeError(this.#path, error);
    }
  }
}

function checksum(key: string, text: string): string {
  return sha256(key + text).slice(-16);
}

function storeError(path: string, cause: unknown): SkillgaugeError {
  if (cause instanceof SkillgaugeError) return cause;
  const message = messageOf(cause);
  if (DAMAGE.test(message))
    return new SkillgaugeError("store-corrupt", `The trial store ${path} is damaged: ${message}.`, START_OVER, {
      cause,
    });
  if (/locked|busy/i.test(message)) {
    const hint = "Another process is holding it. Let that one go on or end it, and run the command again.";
    return new SkillgaugeError("store-busy", `The trial store ${path} is locked.`, hint, { cause });
  }
  const full = /disk is full/i.test(message) || (/I\/O error|unable to open/i.test(message) && isFull(dirname(path)));
  return writeError(path, full ? Object.assign(new Error(message), { code: "ENOSPC" }) : cause);
}

/** SQLite reports a full disk as a plain I/O error when it meets it in a file other than the database. */
function isFull(folder: string): boolean {
  if (!existsSync(folder)) return false;
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < LEAST_FREE_BYTES;
}
