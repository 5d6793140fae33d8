// The floor: sends recorded requests, so many at once, honours Retry-After, and keeps nothing.
import { readFileSync } from "node:fs";

const [url, file, concurrency] = process.argv.slice(2);
const bodies = readFileSync(file, "utf8").split("\n").values();

async function send(body) {
  const response = await fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body });
  await response.json();
  if (response.status !== 429) return;
  await new Promise((resolve) => setTimeout(resolve, 1000 * Number(response.headers.get("retry-after"))));
  await send(body);
}

await Promise.all(
  Array.from({ length: Number(concurrency) }, async () => {
    for (const body of bodies) await send(body);
  }),
);
