import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const FORBIDDEN = [403, { message: "Resource not accessible by integration" }] as const;

/** A loopback stand-in for GitHub's comments on pull request 5 of o/r, as a workflow's own token sees them. */
export async function startGithub() {
  const comments: { id: number; body: string; user: { id: number; type: string } }[] = [];
  const github = { url: "", comments, requests: [] as string[], readOnly: false };
  const answer = (route: string, query: URLSearchParams, body: string): readonly [number, unknown] => {
    if (route === "GET /user" || (github.readOnly && !route.startsWith("GET"))) return FORBIDDEN;
    if (body.length > 65_536) return [422, { message: "Body is too long (maximum is 65536 characters)" }];
    if (route === "GET /repos/o/r/issues/5/comments") {
      const [size, page] = [Math.min(100, Number(query.get("per_page") ?? 30)), Number(query.get("page") ?? 1)];
      return [200, comments.slice(size * (page - 1), size * page)];
    }
    if (route === "POST /repos/o/r/issues/5/comments")
      return [201, comments[comments.push({ id: comments.length, body, user: { id: 1, type: "Bot" } }) - 1]];
    const edited = comments.find(({ id }) => route === `PATCH /repos/o/r/issues/comments/${id}`);
    return edited ? [200, Object.assign(edited, { body })] : [404, { message: "Not Found" }];
  };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", github.url);
    const { body = "" } = (request.method === "GET" ? {} : await json(request)) as { body?: string };
    const route = `${request.method} ${pathname}`;
    github.requests.push(route);
    const [status, value] =
      request.headers.authorization === "Bearer dummy" ? answer(route, searchParams, body) : [401, {}];
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  github.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return github;
}
