import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type Database from "libsql";
import { sha256 } from "../core/digest.ts";
import { messageOf, SkillgaugeError } from "../core/errors.ts";
import { writeError } from "../core/files.ts";
import { outputPath } from "./output.ts";

const STORE_FILE = ".skillgauge/trials.db";
const STORE_VERSION = 1;

// With WAL and `synchronous = NORMAL` a killed process loses nothing; only a power cut can lose the last replies.
const SETUP = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, value TEXT NOT NULL, checksum TEXT NOT NULL, stored_at INTEGER NOT NULL);
  CREATE TABLE IF NOT EXISTS fresh_runs (job TEXT PRIMARY KEY, started_at INTEGER NOT NULL);
  PRAGMA user_version = ${STORE_VERSION};`;

/** Every reply that was paid for, in SQLite. Several processes may share it. */
export class ReplyStore {
  readonly #path: string;
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  private constructor(path: string, database: Database.Database) {
    this.#path = path;
    this.#database = database;
  }

  static exists(out: string): boolean {
    return existsSync(outputPath(out, STORE_FILE));
  }

  static async open(out: string): Promise<ReplyStore> {
    const path = outputPath(out, STORE_FILE);
    const ignore = outputPath(out, ".skillgauge/.gitignore");
    const { default: Sqlite } = await import("libsql");
    // Switching a new file to WAL fails at once, without waiting, if another process is doing the same.
    for (let attempt = 1; ; attempt++) {
      let database: Database.Database | undefined;
      try {
        mkdirSync(dirname(path), { recursive: true });
        if (!existsSync(ignore)) writeFileSync(ignore, "*\n");
        database = new Sqlite(path);
        database.exec("PRAGMA busy_timeout = 30000");
        const [version] = database.prepare("PRAGMA user_version").raw().get() as [number];
        if (version > STORE_VERSION) {
          throw new SkillgaugeError(
            "store-too-new",
            `${path} was written by a newer skillgauge.`,
            "Upgrade skillgauge.",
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

  /** The value stored under `key` at or after `since`. One that no longer fits its checksum is not there. */
  get(key: string, since: number): unknown {
    const row = this.#row("SELECT value, checksum FROM replies WHERE key = ? AND stored_at >= ?", [key, since]);
    const text = row?.[0];
    return typeof text === "string" && row?.[1] === checksum(key, text) ? JSON.parse(text) : undefined;
  }

  put(key: string, value: unknown, now: number): void {
    const text = JSON.stringify(value);
    this.#run("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)", [key, text, checksum(key, text), now]);
  }

  isEmpty(): boolean {
    return this.#row("SELECT 1 FROM replies LIMIT 1", []) === undefined;
  }

  /** When an unfinished `--fresh` run of this job began. Its replies count as fresh, so that it can be resumed. */
  freshSince(job: string): number | undefined {
    return this.#row("SELECT started_at FROM fresh_runs WHERE job = ?", [job])?.[0] as number | undefined;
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
    this.#database.close();
  }

  #row(sql: string, values: (string | number)[]): unknown[] | undefined {
    return this.#guard(() => this.#statement(sql).raw().get(values) as unknown[] | undefined);
  }

  #run(sql: string, values: (string | number)[]): void {
    this.#guard(() => this.#statement(sql).run(values));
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
  if (/malformed|not a database|corrupt/i.test(message)) {
    return new SkillgaugeError(
      "store-corrupt",
      `The trial store ${path} is damaged: ${message}.`,
      `Delete it, with any -wal and -shm file beside it, and run the command again. Measurements are kept elsewhere and are intact; only stored replies will be asked for again.`,
      { cause },
    );
  }
  return writeError(
    path,
    /disk is full/i.test(message) ? Object.assign(new Error(message), { code: "ENOSPC" }) : cause,
  );
}
