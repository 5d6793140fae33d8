// Preloaded into a process to start its clock at FIXTURE_NOW: install counts and the Core tier depend on the date.
const offset = Date.parse(process.env.FIXTURE_NOW) - Date.now();
const realNow = Date.now;
const now = () => realNow() + offset;

globalThis.Date = new Proxy(Date, {
  construct: (target, args, derived) => Reflect.construct(target, args.length > 0 ? args : [now()], derived),
  get: (target, key) => (key === "now" ? now : target[key]),
});
