import { isIP, SocketAddress } from "node:net";

/** One spelling for each IP address, without a port, brackets or a zone. `null` for anything else. */
export function canonicalAddress(text: string): string | null {
  const bare = text
    .trim()
    .replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2")
    .replace(/%.*/, "");
  const version = isIP(bare);
  if (version !== 6) return version === 4 ? bare : null;
  return new SocketAddress({ address: bare, family: "ipv6" }).address.replace(/^::ffff:(?=[\d.]+$)/, "");
}

/** Whether a host name or an address can only mean this machine. */
export function isLoopback(host: string): boolean {
  const address = canonicalAddress(host);
  return address === null ? /(^|\.)localhost\.?$/i.test(host) : address === "::1" || address.startsWith("127.");
}
