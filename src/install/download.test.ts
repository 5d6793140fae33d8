import { expect, test } from "vitest";
import { downloader } from "./download.ts";

const SITE = new URL("https://me:p%40ss@site.example/");
const redirect = (location: string) => new Response(null, { status: 302, headers: { location } });

function scripted(...responses: Response[]) {
  const seen: [string, string | null][] = [];
  const fetch = async (url: unknown, init?: RequestInit) => {
    seen.push([String(url), new Headers(init?.headers).get("authorization")]);
    return responses.shift() ?? redirect("/again");
  };
  return { seen, get: (limit = 100) => downloader(SITE, { env: {}, fetch })(new URL("/a", SITE), limit) };
}

test("a site's password does not follow a redirect to another origin", async () => {
  const { seen, get } = scripted(redirect("https://cdn.example/b?signature=1"), new Response("body"));
  expect(String((await get()).bytes)).toBe("body");
  expect(seen).toEqual([
    ["https://site.example/a", `Basic ${btoa("me:p@ss")}`],
    ["https://cdn.example/b?signature=1", null],
  ]);
});

test("a download stops at plain HTTP, a file, a loop and its limit, and names no password", async () => {
  for (const location of ["http://site.example/a", "file:///a"]) {
    const { seen, get } = scripted(redirect(location));
    await expect(get()).rejects.toThrow("Cannot download https://site.example/a: it leads from https: to");
    expect(seen).toHaveLength(1);
  }
  await expect(scripted().get()).rejects.toThrow("redirects without end");
  await expect(scripted(new Response("body")).get(3)).rejects.toThrow("over the limit");
});
