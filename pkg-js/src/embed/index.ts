/** `knownafter/embed`: importing it, or loading it with a script tag, defines `<knownafter-example>`. */
import { defineExample } from "./element.ts";

const here = import.meta.url;

function startWorker(): Worker {
  const elsewhere = here.startsWith("http") && new URL(here).origin !== location.origin;
  // Bundlers find a worker only when it is started in exactly this form.
  if (!elsewhere) return new Worker(new URL("./embed-worker.js", import.meta.url), { type: "module" });
  // A page may not start a worker from another origin, such as a CDN's, but a worker of its own may import one.
  const source = `import ${JSON.stringify(new URL("./embed-worker.js", here).href)};`;
  return new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });
}

const servedWhole = here.startsWith("http") && here.endsWith("/pkg-js/dist/embed.js");

defineExample({ startWorker, playground: servedWhole ? new URL("../../www/dist/index.html", here).href : undefined });
