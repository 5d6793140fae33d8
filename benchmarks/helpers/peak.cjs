// Preloaded into a measured process, to leave its peak resident memory, in KiB, in a file.
process.on("exit", () =>
  require("node:fs").writeFileSync(process.env.PEAK_FILE, String(process.resourceUsage().maxRSS)),
);
