// The floor: walks a tree, leaving out .git, and reads every file.
import { readdirSync, readFileSync } from "node:fs";

function walk(folder) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (!entry.isDirectory()) readFileSync(`${folder}/${entry.name}`, "utf8");
    else if (entry.name !== ".git") walk(`${folder}/${entry.name}`);
  }
}

walk(process.argv[2]);
