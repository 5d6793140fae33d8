// Preloaded into the other tools, so that nothing they do can leave this machine, whatever their settings mean.
const { Socket } = require("node:net");

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === "object" ? first.host : typeof second === "string" ? second : undefined;
  if (host === undefined || host === "127.0.0.1") return connect.apply(this, args);
  process.nextTick(() => this.destroy(new Error(`The benchmark allows loopback only, not ${host}.`)));
  return this;
};
