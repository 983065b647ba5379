/** `knownafter/remark`: plans marked fences at build time, checks their claims, and wraps them to come alive. */
import type { Code, Parent, RootContent } from "mdast";
import { messageOf } from "../common/words.ts";
import * as api from "../node.ts";
import { falseClaims } from "../views/model/expect.ts";
import { scenarioFrom, stepIndexes } from "../views/model/listing.ts";
import { Replayer } from "../views/model/replay.ts";
import { type Fence, isMarked, readFence } from "./fence.ts";
import { element, listingMarkup, planMarkup } from "./markup.ts";

export interface Options {
  /** For examples that name none. Default: the newest Terraform. */
  release?: string;
  /** The address of a playground, for "Open in playground". */
  playground?: string;
}

export default function remarkKnownafter(options: Options = {}) {
  // The types are loose so that the package's own need no others.
  return async (tree: object, file?: { path?: string }): Promise<void> => {
    const parents = [tree as Parent];
    for (const parent of parents) {
      for (const child of parent.children) if ("children" in child) parents.push(child);
      const children: RootContent[] = [];
      for (const run of runsOf(parent.children)) {
        if (!Array.isArray(run)) children.push(run);
        else children.push(await exampleOf(run, options).catch((error) => fail(error, run, file?.path)));
      }
      parent.children = children;
    }
  };
}

function fail(cause: unknown, [first]: Code[], path = "The Markdown"): never {
  throw new Error(`${path}:${first?.position?.start.line ?? 1}: this example is wrong: ${messageOf(cause)}`);
}

/** Marked fences with nothing between them make one example. */
function runsOf(nodes: RootContent[]): (RootContent | Code[])[] {
  const runs: (RootContent | Code[])[] = [];
  for (const node of nodes) {
    const last = runs.at(-1);
    if (!isMarked(node)) runs.push(node);
    else if (Array.isArray(last)) last.push(node);
    else runs.push([node]);
  }
  return runs;
}

async function exampleOf(nodes: Code[], { release: usualRelease, playground }: Options): Promise<RootContent> {
  const fences = nodes.map(readFence);
  const shared: Fence["shared"] = Object.assign({}, ...fences.map((fence) => fence.shared));
  const scenario = scenarioFrom(fences, shared.release ?? usualRelease, shared.open);
  const indexes = stepIndexes(fences);

  const failures: string[] = [];
  for (const step of scenario.steps.keys()) {
    const claims = fences.flatMap((fence, at) => (indexes[at] === step ? fence.claims : []));
    failures.push(...(await falseClaims(api, scenario, step, claims)));
  }
  if (failures.length > 0) throw new Error(failures.join("\n"));

  const report = await api.plan((await new Replayer(api).upTo(scenario, scenario.current)).input);
  const several = { steps: scenario.steps.length > 1, files: fences.some(({ options }) => options.file) };
  const listings = fences.map((fence, at) => {
    const step = several.steps && `Step ${(indexes[at] ?? 0) + 1}`;
    const file = fence.text ? several.files && (fence.options.file ?? "main.tf") : "no edit";
    return listingMarkup(fence, [step, fence.options.title, file].filter(Boolean).join(" · "));
  });
  // The plan follows the last listing of its own step.
  listings.splice(indexes.findLastIndex((index) => index <= scenario.current) + 1, 0, planMarkup(report));
  const editable = shared.editable === undefined || shared.editable === "false" ? undefined : "";
  return element(
    "knownafter-example",
    { release: report.version, editable, step: shared.open, playground },
    ...listings,
  );
}
