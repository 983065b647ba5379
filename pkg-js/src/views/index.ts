/** What the playground uses of the shared views, their model and their wording. It imports this as `#views`. */
export { code, escaped, fenced, MOST_COMMENT_CHARACTERS, markdownProse } from "../common/markdown-code.ts";
export { outcomeLines } from "../common/plan-lines.ts";
export {
  codeAndProse,
  errorsOf,
  failed,
  isBroken,
  mostRelevant,
  type Report,
  SYMBOLS,
  timingOf,
  verdictOf,
} from "../common/report.ts";
export { otherVersionsLabel, otherVersionText } from "../common/versions.ts";
export { counted, messageOf, releaseName, some } from "../common/words.ts";
export { Causes, Chain } from "./causes.tsx";
export { Editor } from "./editor/editor.tsx";
export { FileTabs } from "./file-tabs.tsx";
export { connect, type Engine } from "./model/engine-client.ts";
export { fromFragment, isLink, toFragment } from "./model/link.ts";
export { addressesIn } from "./model/listing.ts";
export { fromInput, inputOf, Replayer } from "./model/replay.ts";
export {
  commandLine,
  type Flags,
  folderOf,
  layOver,
  type Overlay,
  orderedPaths,
  overlayBetween,
  type Scenario,
  textOf,
  varFileFlags,
  withEdits,
} from "./model/scenario.ts";
export { SecretsNotFound, withoutSecrets } from "./model/secrets.ts";
export { type Imported, type Run, Session } from "./model/session.ts";
export { fromStored, readOverlays, toStored } from "./model/stored.ts";
export { Code, Coloured, Prose, placeOf, SourceLink, singleClick } from "./parts.tsx";
export { Picture } from "./picture/picture.tsx";
export { Legend, PlanText } from "./plan-text.tsx";
export { EngineStatus, Problems } from "./problems.tsx";
export { ApplyButton, Steps } from "./steps.tsx";
export { useAfterDelay } from "./use-after-delay.ts";
export { type Answer, useAnswer } from "./use-answer.ts";
export { Value } from "./value.tsx";
