import { accessRules, type Places, type View } from "./view.ts";

const BASE = [
  "(version 1)",
  "(deny default)",
  "(allow process-exec process-fork sysctl-read file-read-metadata)",
  // The sysctl that gives another process's arguments gives its environment too.
  '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
  "(allow signal process-info* (target same-sandbox))",
  '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
  '(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))',
  '(allow file-read* (subpath "/private/var/db/timezone") (subpath "/private/var/select") (subpath "/private/var/db/dyld"))',
  '(allow file-read* (subpath "/System/Volumes/Preboot/Cryptexes"))',
  '(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))',
];

const NETWORK = [
  '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
  '(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))',
];

const OPERATIONS = { read: "allow file-read*", write: "allow file-read* file-write*", none: "deny file-read*" };

/** A profile for sandbox-exec, in which the last rule that matches decides. */
export function seatbeltProfile(
  view: View,
  places: Places,
  { links, network }: { links: boolean; network?: boolean },
): string {
  return [
    ...BASE,
    ...accessRules(view, places).map(({ path, access }) => `(${OPERATIONS[access]} (subpath ${JSON.stringify(path)}))`),
    ...(links ? [] : ["(deny file-write-create (vnode-type SYMLINK))"]),
    ...(network ? NETWORK : []),
  ].join("\n");
}
