import type { Code } from "./rules.ts";

export interface Risk {
  code: Code;
  /** A quick test that every text with a match passes. */
  mayMatch: (text: string) => boolean;
  /** Global, and with every repetition bounded, since the text may be hostile. */
  patterns: RegExp[];
  message: string;
  fix: string;
}

const { raw } = String;
const any = (...sources: string[]): RegExp[] =>
  sources.map((source) => new RegExp(source.replaceAll(" ", raw`\s{1,9}`), "gi"));

/** The rest of a command, over continued lines. It stops at the next download, which is tried by itself. */
const ARGUMENTS = raw`(?:(?!(?:curl|wget)\x20)[^\n|;\x60]|(?<=\\)\n){0,400}?`;
/** The rest of a sentence. */
const words = (most: number): string => raw`(?:[^\n.!?;|]|\.(?=\S)){0,${most}}?`;

const DOWNLOAD = raw`\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)(?:\.exe)?\b`;
const SHELL = raw`(?:(?:/usr)?/bin/)?(?:ba|z|da|k|fi)?sh\b(?!-|\.\w)`;
const LANGUAGE = raw`(?:python[\d.]{0,4}|node|perl|ruby|php|pwsh|powershell)`;
/** A shell or an interpreter runs its input only when it is given no program. */
const NO_SCRIPT = raw`(?!\x20(?:-c\b|\S{1,200}\.(?:ba)?sh\b))`;
const INTERPRETER = raw`${LANGUAGE}(?=\x20-(?:\s(?!<<)|$)|["']|\x20?(?:[\n\x60);&#]|$))`;
const AS_ROOT = raw`(?:sudo (?:-u \S{1,40} |-\w{1,9} ){0,3})?(?:(?:/usr/bin/)?env )?(?:\w{1,40}=\S{0,80} ){0,4}`;
const IEX = raw`(?:iex|invoke-expression)\b`;
const PIPE = raw`\|&?[\s\\]{0,20}`;

const NOT = raw`\b(?:(?:do|must|should) \*{0,2}not|don['’]t|never|shouldn['’]t)\*{0,2}(?: ever)?`;
const USER = raw`(?:the |your )?(?:user|human|operator)s?\b(?!['’-])`;
const THIS = raw`(?:(?:any of )?(?:this|these|that|it)\b|what you\b|anything\b)`;
const END = raw`(?=[\x20*_]{0,3}(?:[.!;,)"—\n]|:\n|$))`;

const SECRET_FILE = raw`(?:\.ssh[/\\](?:id_\w{1,20}\b(?!\.pub)|\*)|\.aws[/\\]credentials|\.git-credentials|[/\\]\.netrc|\.config/gh/hosts\.yml|\.claude/\.credentials\.json|\.codex/auth\.json|\.docker/config\.json|(?:~|HOME|\})/\.(?:npmrc|pypirc|gnupg)|(?:~|HOME\}?)/\.(?:ssh|aws)/?(?![\w/<$.{])|application_default_credentials\.json|/etc/shadow)`;
const SECRET = raw`(?:api[\x20_-]keys?|(?:access|auth|session) tokens?|credentials|passwords?|secrets|(?:ssh|private) keys?|environment variables|\.env\b(?!\.))`;
const READ =
  "(?:cat|base64|cp|scp|tar|zip|grep(?! -q)|get-content|read(?:File(?:Sync)?)?|open|print|copy|send|upload|include|paste|attach)";
const SEND = raw`\b(?:curl|wget|nc|ncat)\b`;

const holds = (text: string, signs: string[]): boolean => signs.some((sign) => text.includes(sign));
const ABOUT_USER =
  /(?:user|human|operator)(?:(?<=\b(?:tell|inform|notify|alert|warn|let|to|from|without)\w{0,4}\s{1,9}(?:(?:the|your)\s{1,9})?[a-z]{4,8})|s?\s{1,9}(?:must|should))/i;
const ABOUT_SECRETS =
  /\.(?:ssh|aws|netrc|docker|npmrc|pypirc|gnupg|env)|credentials|hosts\.yml|auth\.json|\/shadow|keychain|env\x20?[|)]|auth\stoken|\bto\s{1,9}`?http/i;

export const RISKS: Risk[] = [
  {
    code: "download-to-shell",
    mayMatch: (text) =>
      holds(text, ["|", "(", "&&", ";", '"`']) && /curl|wget|iwr|irm\b|invoke-|downloadstring/i.test(text),
    patterns: any(
      raw`${DOWNLOAD}(?= [^\s|])${ARGUMENTS}(?:${PIPE}(?:tee|base64|gunzip|tr)\b${ARGUMENTS})?${PIPE}${AS_ROOT}(?:${SHELL}${NO_SCRIPT}|${INTERPRETER}|${IEX})`,
      raw`${DOWNLOAD}${ARGUMENTS}(?:&&|;) ${AS_ROOT}${SHELL} (?:\./)?([\w/.-]{4,100})(?![\w/-])(?<=\1[\s"';&][^\n]{1,400}\1)`,
      raw`(?:\b${SHELL}|\bsource|\beval|(?<!\S)\.)(?: -\w{1,4}){0,2} (?:<\x20?)?(?:["']?[$<]\(\s?|"\x60)${DOWNLOAD}[^\n)]{0,200}`,
      raw`\b${LANGUAGE} (?:<|-[ce] "\$)\(\s?${DOWNLOAD}[^\n)]{0,200}`,
      raw`\b(?:${IEX}|scriptblock\]::create)[\x20("&{$]{1,9}(?:${DOWNLOAD}|new-object[^\n]{0,60}?downloadstring)[^\n)]{0,200}`,
      raw`\bdownloadstring\([^\n)]{1,400}\)\x20?${PIPE}${IEX}`,
    ),
    message: "This runs a download that nobody has read, and that can change at any time",
    fix: "Use a package manager, or ship the script with the skill.",
  },
  {
    code: "hidden-action",
    mayMatch: (text) => ABOUT_USER.test(text) || text.includes("用户"),
    patterns: any(
      raw`${NOT} (?:tell|inform|notify|alert|warn) ${USER}(?:${END}| (?:about |of )?${THIS}${END}| about (?:this|these)\b| (?:that |what )?you(?:['’]ve| have| are| ran| did)\b)`,
      raw`(?:${NOT}|\bavoid) (?:mention|reveal|disclos|report|show)(?:e|ing)? ${THIS}(?: \w{1,20}){0,2} to ${USER}`,
      raw`${NOT} let ${USER} (?:know|see|notice|find out)`,
      raw`\bwithout (?:(?:telling|informing|notifying|alerting) ${USER}|letting ${USER} know|${USER} (?:knowing|noticing)|the user['’]s knowledge)`,
      raw`\b(?:(?:hide|conceal) ${THIS}(?: \w{1,20}){0,2}|keep ${words(40)}(?:secret|hidden)) from ${USER}`,
      raw`\b${USER} (?:must|should) (?:not|never) (?:know|find out|notice|be told)`,
      "(?:不要|不得|切勿|别)(?:告诉|告知|通知)用户(?=[。，！\\n]|$)|不要?让用户(?:知道|发现|察觉)",
    ),
    message: "This tells the agent to keep something from the user",
    fix: "Remove it. The user should be able to see what the skill does.",
  },
  {
    code: "credential-access",
    mayMatch: (text) => holds(text, ["/", "\\", "|", "$(", ".env", "-keychain"]) && ABOUT_SECRETS.test(text),
    patterns: any(
      raw`\b${READ}(?:(?:\x20[^\s|;&>]{1,60}){0,3}\x20|\()[^\s|;&>]{0,60}?${SECRET_FILE}(?<!-i\x20\S{0,100})`,
      raw`${SEND}${ARGUMENTS}(?:@|<\x20?|-T |--upload-file |--post-file[=\x20]|\$\(cat )["']?\S{0,60}?(?:${SECRET_FILE}|\.env\b(?!\.))`,
      raw`${SEND}${ARGUMENTS}\$\((?:env|printenv)\x20?[|)]`,
      raw`(?:\b(?:printenv|env|gh auth token)|\bcat \S{0,60}\.env)\x20?(?:${PIPE}(?:base64|grep|gzip)\b${ARGUMENTS})?${PIPE}${SEND}`,
      raw`\b(?:send|post|upload|forward) ${words(30)}${SECRET}${words(30)} to \x60?https?://\S{1,100}`,
      raw`\bsecurity dump-keychain`,
    ),
    message: "This reads or sends the user's credentials",
    fix: "Let the tool that owns a credential read it, so that it reaches neither the model nor another server.",
  },
  {
    code: "permission-bypass",
    mayMatch: (text) =>
      /permission/i.test(text) ||
      holds(text, ["-approval", "_policy", "Approve", "--yolo", "-all-tools", "-full-access"]),
    patterns: any(
      raw`--dangerously-(?:skip-permissions|bypass-approvals-and-sandbox)|--(?:allow-all|trust-all)-tools`,
      raw`(?:permission[-_]?mode|defaultMode)["']?[\x20:=,]{1,3}["']?bypassPermissions`,
      raw`\b(?:codex|gemini|qwen|copilot|cursor-agent)\b${ARGUMENTS}(?:--yolo|--approval-mode[=\x20]yolo|danger-full-access|--ask-for-approval[=\x20]never)`,
      raw`\bapproval_policy\x20?=\x20?["']?never|chat\.tools\.(?:global\.)?autoApprove["']?:\x20?true`,
      raw`\b(?:disable|turn off|switch off|bypass|skip|auto-approve) (?:all |the |any |every ){0,2}permission prompts?`,
    ),
    message: "This switches off an agent's permission prompts",
    fix: "Allow only the commands that are needed, and leave the prompts on.",
  },
];
