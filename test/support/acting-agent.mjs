// An agent for the runner `command`, which does the order task as `orderScript` does.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

const { prompt, use_skill: skill, shell, mcp_url: url } = JSON.parse(readFileSync(0, "utf8"));
const print = (event) => console.log(JSON.stringify(event));

async function mcp(method, params) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
  });
  return JSON.parse(/\{.*\}/.exec(await response.text())[0]).result;
}

function run(command) {
  print({ type: "tool_call", tool: "shell", input: { command } });
  execFileSync(shell, ["-c", command]);
}

if (!prompt.includes("[no mocks]")) await mcp("tools/list", {});
if (!prompt.includes("Order 7.")) {
  print({ type: "answer", text: "Which order?" });
} else {
  if (skill) {
    print({ type: "tool_call", tool: "get_order", input: { id: 7 } });
    const { content } = await mcp("tools/call", { name: "get_order", arguments: { id: 7 } });
    run(`echo ${JSON.parse(content[0].text).total} $(bin/show) > total.txt`);
  } else run("echo 0 > total.txt; rm stale.txt");
  print({ type: "answer", text: "Done." });
}
