import { availableParallelism, cpus } from "node:os";
import { SkillgaugeError } from "../../core/errors.ts";

const WINDOW_MS = 500;

/** Milliseconds so far: by the clock, and of CPU time that was idle or this process's own. */
interface Reading {
  clock: number;
  ours: number;
}

function readMachine(): Reading {
  const { user, system } = process.cpuUsage();
  const cores = cpus();
  // Some sandboxes list no cores, and then all time counts as ours.
  const idle = cores.length === 0 ? performance.now() * availableParallelism() : 0;
  return {
    clock: performance.now(),
    ours: cores.reduce((sum, { times }) => sum + times.idle + times.nice, idle + (user + system) / 1000),
  };
}

/**
 * Says how many threads to use now. The engine's threads spin while they wait for each other, so one that loses its
 * core stalls them all: it gets only the cores that other programs have lately left free.
 */
export function threadCounter(setting: string | undefined, cores: number, read = readMachine): () => number {
  if (setting) {
    if (/^[1-9]\d{0,2}$/.test(setting.trim())) return () => Number(setting);
    throw new SkillgaugeError(
      "bad-setting",
      `SKILLGAUGE_THREADS is "${setting}", which is not a number of threads.`,
      "Set it to a whole number from 1 to 999, or unset it.",
    );
  }
  let last = read();
  let threads = cores;
  return () => {
    const now = read();
    if (now.clock - last.clock >= WINDOW_MS) {
      const free = (now.ours - last.ours) / (now.clock - last.clock);
      threads = Math.max(1, Math.min(cores, Math.floor(free + 0.25)));
      last = now;
    }
    return threads;
  };
}
