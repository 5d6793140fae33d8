import { createHmac } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import Sqlite from "libsql";
import { messageOf, SkillgaugeError } from "../../core/errors.ts";
import { IGNORE_FILE, writeError, writeIgnoreFile } from "../../core/files.ts";
import { outputPath } from "../../store/output.ts";
import { dayKey } from "./day-key.ts";

const COUNTS_FILE = ".skillgauge/installs.db";
const VERSION = 1;
const DAY_MS = 86_400_000;
const WINDOW_DAYS = 30;

// With WAL and `synchronous = NORMAL` a killed process loses nothing; only a power cut can lose the last counts.
// The trigger makes "not seen today" and "count it" one statement, and so one transaction.
const SETUP = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA secure_delete = ON;
  CREATE TABLE IF NOT EXISTS installs (day TEXT, skill TEXT, count INTEGER NOT NULL, PRIMARY KEY (day, skill)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS seen (mark TEXT PRIMARY KEY, day TEXT NOT NULL, skill TEXT NOT NULL) WITHOUT ROWID;
  CREATE TRIGGER IF NOT EXISTS count_install AFTER INSERT ON seen BEGIN
    INSERT INTO installs VALUES (NEW.day, NEW.skill, 1) ON CONFLICT DO UPDATE SET count = count + 1;
  END;
  PRAGMA user_version = ${VERSION};`;

interface Install {
  skill: string;
  client: string;
}

interface CounterOptions {
  /** Where the day's key is kept: see `keyFolder`. */
  keys: string;
  now: () => Date;
}

/**
 * Installs by skill and UTC day. A client is known only by a mark: a keyed hash of its address and the skill. The key
 * is not in this file and lasts for one day, and so do the marks.
 */
export class InstallCounter {
  readonly #path: string;
  readonly #options: CounterOptions;
  readonly #database: Sqlite.Database;
  readonly #insert: Sqlite.Statement;
  #today = { day: "", key: "" };
  #batch: { installs: Install[]; written: Promise<void> } | undefined;
  #totals: { version: string; counts: Map<string, number> } | undefined;

  constructor(out: string, options: CounterOptions) {
    this.#path = outputPath(out, COUNTS_FILE);
    this.#options = options;
    const ignore = outputPath(out, IGNORE_FILE);
    try {
      mkdirSync(dirname(this.#path), { recursive: true });
      writeIgnoreFile(ignore);
      this.#database = new Sqlite(this.#path);
      this.#database.exec("PRAGMA busy_timeout = 5000");
      if (Number(this.#value("PRAGMA user_version")) > VERSION)
        throw new SkillgaugeError("counts-too-new", `${this.#path} was written by a newer skillgauge.`, "Upgrade it.");
      this.#database.exec(SETUP);
      this.#insert = this.#database.prepare(
        "INSERT OR IGNORE INTO seen SELECT value ->> 0, ?, value ->> 1 FROM json_each(?)",
      );
      this.turnDay();
    } catch (error) {
      throw counterError(this.#path, error);
    }
  }

  /** Counts an install unless this client had one of this skill today. It is on disk when this resolves. */
  async record(skill: string, client: string): Promise<void> {
    if (!this.#batch) {
      // Requests that arrive together share a transaction, which costs more than its rows.
      const installs: Install[] = [];
      const written = setImmediate().then(() => {
        this.#batch = undefined;
        this.#write(installs);
      });
      this.#batch = { installs, written };
    }
    this.#batch.installs.push({ skill, client });
    return this.#batch.written;
  }

  /** Today's and the 29 days' before, by skill id. It is the same object until a count changes. */
  totals(): Map<string, number> {
    const { day } = this.turnDay();
    const version = `${day} ${this.#value("PRAGMA data_version")} ${this.#value("SELECT total_changes()")}`;
    if (this.#totals?.version !== version) {
      const first = dayOf(new Date(Date.parse(day) - (WINDOW_DAYS - 1) * DAY_MS));
      const query = "SELECT skill, sum(count) FROM installs WHERE day BETWEEN ? AND ? GROUP BY skill";
      const rows = this.#database.prepare(query).raw().all([first, day]) as [string, number][];
      this.#totals = { version, counts: new Map(rows) };
    }
    return this.#totals.counts;
  }

  /** On a new day, destroys the last one's key and marks. An idle server calls it from a timer. */
  turnDay(): { day: string; key: string } {
    const day = dayOf(this.#options.now());
    if (day !== this.#today.day) {
      const key = dayKey(this.#options.keys, this.#path, day);
      this.#database.prepare("DELETE FROM seen WHERE day <> ?").run([day]);
      this.#database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
      this.#today = { day, key };
    }
    return this.#today;
  }

  close(): void {
    this.#database.close();
  }

  #write(installs: Install[]): void {
    const { day, key } = this.turnDay();
    const marks = installs.map(({ skill, client }) => {
      const mark = createHmac("sha256", key).update(`${client}\n${skill}`).digest("base64url");
      return [mark.slice(0, 22), skill];
    });
    this.#insert.run([day, JSON.stringify(marks)]);
  }

  #value(sql: string): unknown {
    return (this.#database.prepare(sql).raw().get() as unknown[])[0];
  }
}

function dayOf(date: Date): string {
  return date.toISOString().slice(0, 10);
}

function counterError(path: string, cause: unknown): SkillgaugeError {
  if (cause instanceof SkillgaugeError) return cause;
  if (!/malformed|not a database|corrupt/i.test(messageOf(cause))) return writeError(path, cause);
  return new SkillgaugeError(
    "counts-corrupt",
    `The install counts in ${path} are damaged: ${messageOf(cause)}.`,
    "Restore the file from a backup, or move it away to count from zero.",
    { cause },
  );
}
