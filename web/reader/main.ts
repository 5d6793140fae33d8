// A script of its own, which the page loads with the first skill that is opened.

import { RECEIVER } from "../../src/publish/site/data.ts";
import { isMarkdown, renderFile, renderMarkdown } from "./markdown.ts";

const reader = { isMarkdown, renderFile, renderMarkdown };

export type Reader = typeof reader;

Reflect.get(window, RECEIVER)(reader);
