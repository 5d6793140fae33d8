// Keeps one comment on the pull request up to date with the run's report. It never fails the job.
// The routes are those of https://docs.github.com/en/rest/issues/comments.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const { env } = process;
const PAGE_SIZE = 100;
/** GitHub refuses a body of over 65,536 characters. */
const LONGEST_REPORT = 60_000;

async function request(method, path, body) {
  const response = await fetch(env.GITHUB_API_URL + path, {
    method,
    headers: {
      accept: "application/vnd.github+json",
      authorization: `Bearer ${env.INPUT_GITHUB_TOKEN}`,
      "content-type": "application/json",
    },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error(`GitHub answered ${response.status}.`), { status: response.status });
}

/** Anyone can write the marker, and could edit that comment afterwards, so the author has to be this token's. */
async function findComment(issue, marker) {
  // The workflow's own token is an app's, which has no user.
  const user = await request("GET", "/user").catch((error) => (error.status === 403 ? null : Promise.reject(error)));
  const isOurs = (author) => (user ? author?.id === user.id : author?.type === "Bot");
  for (let page = 1; ; page++) {
    const comments = await request("GET", `${issue}/comments?per_page=${PAGE_SIZE}&page=${page}`);
    const found = comments.find((comment) => comment.body?.startsWith(marker) && isOurs(comment.user));
    if (found || comments.length < PAGE_SIZE) return found;
  }
}

/** It is cut before a skill's section, or else a table's row, so that no code block is left open. */
function fitted(report) {
  if (report.length <= LONGEST_REPORT) return report;
  const section = report.lastIndexOf("\n\n### ", LONGEST_REPORT);
  const end = section > 0 ? section : report.lastIndexOf("\n", LONGEST_REPORT);
  return `${report.slice(0, end)}\n\nThe rest is too long for a comment. The run's summary has it.\n`;
}

async function comment(pull) {
  // Each use of the Action has a comment of its own.
  const use = [env.GITHUB_WORKFLOW, env.GITHUB_JOB, env.INPUT_COMMAND, env.INPUT_PATH, env.INPUT_COMMENT];
  const marker = `<!-- skillgauge ${createHash("sha256").update(JSON.stringify(use)).digest("hex").slice(0, 12)} -->`;
  const report = env.REPORT
    ? readFileSync(env.REPORT, "utf8")
    : "## skillgauge: no result\n\nNo skill was measured, because the run stopped early. Its log says why.\n";
  const run = `${env.GITHUB_SERVER_URL}/${env.GITHUB_REPOSITORY}/actions/runs/${env.GITHUB_RUN_ID}`;
  const body = `${marker}\n${fitted(report)}\nFor ${pull.head.sha}, from [this run](${run}).\n`;
  const issues = `/repos/${env.GITHUB_REPOSITORY}/issues`;
  const earlier = await findComment(`${issues}/${pull.number}`, marker);
  if (earlier) await request("PATCH", `${issues}/comments/${earlier.id}`, { body });
  else if (!/^No skill has changed\.$/m.test(report))
    await request("POST", `${issues}/${pull.number}/comments`, { body });
}

const isWanted = /^(gate|bench)$/.test(env.INPUT_COMMAND) && !/^(false)?$/i.test(env.INPUT_COMMENT);
try {
  const pull = isWanted && JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8")).pull_request;
  if (pull) await comment(pull);
} catch (error) {
  const advice = [403, 404].includes(error.status)
    ? " It takes the permission pull-requests: write, which a fork's pull request does not get."
    : "";
  const cause = error.message.replace(/\s+/g, " ");
  process.stdout.write(
    `::warning title=skillgauge::No comment was posted: ${cause}${advice} The job's summary has the report.\n`,
  );
}
