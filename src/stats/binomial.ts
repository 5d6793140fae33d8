const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++) {
    logFactorials.push((logFactorials[next - 1] ?? 0) + Math.log(next));
  }
  return logFactorials[n] ?? 0;
}

/** The chance of exactly `k` successes in `n` draws. */
export function binomialPmf(k: number, n: number, p: number): number {
  if (p <= 0 || p >= 1) return k === (p <= 0 ? 0 : n) ? 1 : 0;
  const ways = logFactorial(n) - logFactorial(k) - logFactorial(n - k);
  return Math.exp(ways + k * Math.log(p) + (n - k) * Math.log1p(-p));
}

/** The chance of `k` successes or more in `n` draws. */
export function binomialTail(k: number, n: number, p: number): number {
  let sum = 0;
  for (let successes = k; successes <= n; successes++) sum += binomialPmf(successes, n, p);
  return Math.min(1, sum);
}

/** The p-value of the exact two-sided sign test. */
export function signTest(wins: number, losses: number): number {
  return Math.min(1, 2 * binomialTail(Math.max(wins, losses), wins + losses, 0.5));
}
