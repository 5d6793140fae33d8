/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred() {
  let resolve = () => {};
  const promise = new Promise<undefined>((done) => {
    resolve = () => done(undefined);
  });
  return { promise, resolve };
}
