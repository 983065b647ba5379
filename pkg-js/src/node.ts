/** knownafter for Node. */
import { createApi } from "./library/api.ts";
import { engine } from "./library/node-engine.ts";
import type { Api, Settings } from "./types.ts";

export { type FolderOptions, loadFolder } from "./disk/load.ts";
export type { ReviewedPlan, ReviewResult } from "./review/result.ts";
export { type ReviewOptions, review } from "./review/review.ts";
export type * from "./types.ts";

export const {
  plan,
  planJson,
  apply,
  deploy,
  why,
  evaluate,
  explain,
  check,
  fix,
  compare,
  variables,
  setVariable,
  symbols,
  complete,
  valueAt,
  hints,
  silence,
  redact,
  renderUnit,
  schema,
  types,
  about,
}: Api = createApi(engine);

/** Does nothing in Node, where the assets are read from the package; code shared with a browser can still call it. */
export function configure(_settings: Settings): void {}
