// A script of its own, which the page loads when the search box is first used.

import { RECEIVER } from "../../src/publish/site/data.ts";
import { indexSkills } from "./skill-index.ts";

Reflect.get(window, RECEIVER)(indexSkills);
