/** The worker's side: runs one call of the public API for each message. */
import * as api from "knownafter";
import type { Reply, Request } from "./engine-client.ts";

async function answer({ verb, args }: Request): Promise<unknown> {
  // biome-ignore lint/performance/noDynamicNamespaceImportAccess: any function may be asked for, so none can be left out.
  const result = await (api[verb] as (...args: unknown[]) => Promise<object>)(...args);
  // No view shows the JSON plan, and it is only rendered if it is read.
  if (verb === "plan") Reflect.deleteProperty(result, "json");
  return result;
}

addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  try {
    postMessage({ result: await answer(data) } satisfies Reply);
  } catch (error) {
    postMessage({ error: error instanceof Error ? error.message : String(error) } satisfies Reply);
  }
});
