/** A worker of the language server. Each has its own engine and its own view of the files. */
import { parentPort, workerData } from "node:worker_threads";
import type { MarkupKind, Position, Range } from "vscode-languageserver";
import { Arguments } from "../../cli/flags.ts";
import { servedProject } from "../../cli/served-project.ts";
import type { FoundRoot } from "../../folder/discovery.ts";
import { serve } from "../../library/thread.ts";
import { about } from "../../node.ts";
import type { FindingLine } from "../../types.ts";
import type { Call, Deployment } from "../shared.ts";
import { quickFixes, safeFixes } from "./actions.ts";
import { findings, planDiagnostics } from "./diagnostics.ts";
import { Editor } from "./editor.ts";
import { Finder } from "./finder.ts";
import { hover } from "./hover.ts";
import { inlayHints } from "./inlay-hints.ts";
import { LiveRoot } from "./live-root.ts";

const editor = new Editor(new Arguments(workerData.flags));
const finder = new Finder(editor);
const roots = new Map<string, LiveRoot>();

async function live(deployment: Deployment): Promise<LiveRoot> {
  const root = roots.get(deployment.id) ?? new LiveRoot(editor, (changed) => parentPort?.postMessage(changed));
  roots.set(deployment.id, root);
  await root.catchUp(deployment);
  return root;
}

const methods = {
  /** Loads the engine while the editor opens its files. */
  start: about,

  deploymentFor: (path: string, chosen: Deployment[], usual: Deployment[]) => finder.deploymentFor(path, chosen, usual),
  deploymentsOf: (path: string) => finder.deploymentsOf(path),
  sharersOf: (it: Deployment) => finder.sharersOf(it),

  inlayHints: async (it: Deployment, path: string, range: Range) => inlayHints(await live(it), path, range),
  hover: async (it: Deployment, path: string, at: Position, kind: MarkupKind) => hover(await live(it), path, at, kind),
  planDiagnostics: async (it: Deployment) => planDiagnostics(await live(it)),
  base: async (it: Deployment) => (await live(it)).base.words,
  project: async (it: Deployment) => servedProject((await live(it)).root),

  findings: async (it: Deployment, isBroken: boolean) => findings(await live(it), isBroken),
  quickFixes: async (it: Deployment, uri: string, range: Range, others: FoundRoot[]) =>
    quickFixes(await live(it), uri, range, others),
  safeFixes: async (it: Deployment, others: FoundRoot[], finding?: FindingLine) =>
    safeFixes(await live(it), others, finding),
};

export type Methods = typeof methods;

serve<Call>(async ({ method, args, editor: state, changed }) => {
  const edited = editor.update(state);
  finder.noteChanges(edited, changed);
  for (const [id, root] of roots) {
    root.noteChanges(edited, changed);
    if (!state.inUse.includes(id) && roots.delete(id)) root.close();
  }
  return (methods[method as keyof Methods] as (...args: unknown[]) => unknown)(...args);
});
