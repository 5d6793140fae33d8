/** What is used of p-queue. That package is bundled, so the published declarations cannot name it. */
export interface Limiter {
  readonly concurrency: number;
  add<T>(work: () => Promise<T>, options: { priority: number }): Promise<T>;
  onSizeLessThan(size: number): Promise<void>;
}
