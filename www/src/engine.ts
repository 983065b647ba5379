/** The site's worker, for the playground and for the examples in its docs. */
export const startWorker = () =>
  new Worker(new URL("../../pkg-js/src/views/model/worker.ts", import.meta.url), { type: "module" });
