/**
 * The sandbox's side of the conversation, evaluated before a user's file. It is given no host function: the host
 * calls `start`, then `poll` and `answer` in turn, and only JSON text crosses. So a script that tampers with any of
 * this can spoil its own result and nothing else.
 */
export const GUEST = `(() => {
  const { parse, stringify } = JSON;
  const waiting = [];
  let ending;

  class Skill { get manifest() { return this.createManifest(); } }
  class SkillInput {
    constructor(data) { this.data = data; }
    get(name, fallback) { return Object.hasOwn(this.data, name) ? this.data[name] : fallback; }
  }
  const require = (name) => {
    if (name === "skillgauge/tools") return { __esModule: true, Skill, SkillInput };
    throw new Error("cannot import " + name + ": a tool file can import only skillgauge/tools");
  };
  const ask = (...request) => new Promise((resolve, reject) => waiting.push({ request: stringify({ request }), resolve, reject }));
  const fetch = async (url, request = {}) => {
    const { status, headers, body } = await ask("fetch", String(url), request);
    return {
      status,
      ok: status >= 200 && status < 300,
      headers: { get: (name) => new Map(headers).get(name.toLowerCase()) ?? null },
      text: async () => body,
      json: async () => parse(body),
    };
  };
  globalThis.console = Object.fromEntries(["log", "info", "warn", "error", "debug"].map((name) => [name, () => {}]));

  const perform = async (factory, { seed, index, input, runId }) => {
    // Mulberry32.
    Math.random = () => {
      seed = (seed + 0x6d2b79f5) | 0;
      let t = Math.imul(seed ^ (seed >>> 15), seed | 1);
      t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
      return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
    };
    const module = { exports: {} };
    factory(require, module.exports, module);
    const skills = [...new Set([module.exports, ...Object.values(module.exports)])].filter((item) => {
      const made = typeof item === "function" ? item.prototype : item;
      return made instanceof Skill && made.createManifest !== undefined;
    });
    const make = (item) => (typeof item === "function" ? new item() : item);
    if (index === undefined) {
      return skills.map(make).map((skill) => {
        if (typeof skill.run !== "function") throw new Error(skill.constructor.name + " has no run method");
        return skill.manifest;
      });
    }
    return make(skills[index]).run(new SkillInput(input), {
      workingDirectory: ".",
      runId,
      readFile: (path) => ask("readFile", path),
      writeFile: async (path, content) => void (await ask("writeFile", path, content)),
      fetch,
    });
  };

  return {
    start(factory, job) {
      perform(factory, parse(job))
        .then((value) => { ending = stringify({ value: value ?? null }); })
        .catch((error) => { ending = stringify({ error: String(error?.message ?? error ?? "out of memory") }); });
    },
    poll: () => waiting[0]?.request ?? ending ?? "{}",
    answer(reply) {
      const [{ resolve, reject }, { success, data, error }] = [waiting.shift(), parse(reply)];
      if (success) resolve(data);
      else reject(new Error(error));
    },
  };
})()`;
