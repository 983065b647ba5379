/** What a change does to every root of a repository that it reaches. */
import { groupBy } from "../common/groups.ts";
import { messageOf } from "../common/words.ts";
import { Checkout } from "../disk/checkout.ts";
import { inParallel, type Job, sizeOf } from "../disk/parallel.ts";
import { Revision } from "../disk/revision.ts";
import { discover, type FoundRoot } from "../folder/discovery.ts";
import { InputError, isInside, pathFrom } from "../folder/tree.ts";
import { withWorkspaces } from "../folder/workspaces.ts";
import type { Engine } from "../library/engine.ts";
import { fields, listOf, text } from "../library/shapes.ts";
import type { Diagnostic, EditedBlock } from "../types.ts";
import { defaultBase } from "./base.ts";
import { withDownstream } from "./downstream.ts";
import { editsOf, encryptedEdits, unsimulated, withoutEffect, withoutMadeUpKeys } from "./edits.ts";
import { type Pair, pairEnvironments, pairRoots } from "./pairs.ts";
import { Reach } from "./reach.ts";
import type { ReviewedPlan, ReviewResult } from "./result.ts";
import { failure, nothing, type Setting, type Simulated, simulate } from "./simulate.ts";

/** About how many times as long as a check the review of a root takes. */
const REVIEW_TO_CHECK = 2;

export interface ReviewOptions {
  /** The git revision to compare the working tree with. Default: the merge base with the default branch. */
  base?: string;
  /** Review only the environments of this name. */
  environment?: string;
  /** Folders outside the repository that `file()` and module sources may read. */
  allow?: string[];
  /** The environment variables that Terragrunt's `get_env` may read. */
  allowEnv?: string[];
}

/** Reviews the roots in or below a folder of a git repository, and those that call a module there. Rejects if the base revision cannot be read. */
export async function review(path = ".", options: ReviewOptions = {}): Promise<ReviewResult> {
  text(path, "path");
  fields<ReviewOptions>({ base: text, environment: text, allow: listOf(text), allowEnv: listOf(text) })(
    options,
    "options",
  );
  const { plans } = await reviewCheckout(new Checkout(path, options.allow ?? []).allowEnv(options.allowEnv), options);
  return { plans: plans.map(({ plan }) => plan) };
}

/** With what a report needs beyond the plans. */
export interface Review {
  /** The base revision, in words. */
  base: string;
  /** The repository's top folder. */
  top: string;
  /** How many roots the change could have reached. */
  rootCount: number;
  plans: Reviewed[];
  /** About paths that were not allowed to be read. */
  warnings: Diagnostic[];
}

export interface Reviewed extends Pick<Simulated, "shown" | "hidesOutputs"> {
  plan: ReviewedPlan;
  /** The folder's absolute path. */
  path: string;
  /** Such as that the root is new, or was renamed. */
  note?: string;
  /** The blocks that the change removes, with their places in the base revision. */
  removed: EditedBlock[];
}

interface Run extends Pick<ReviewOptions, "base" | "environment"> {
  request?: Setting["request"];
  /** Default: one for each core, if there is work for it. */
  threads?: number;
  progress?(text: string): void;
}

export async function reviewCheckout(live: Checkout, run: Run): Promise<Review> {
  const checkout = live.snapshot();
  const { repository, folder } = checkout;
  if (!checkout.inGit) throw new InputError(`A review needs a git repository, and ${folder} is not in one.`);
  const merged = run.base ? undefined : defaultBase(repository.top, process.env);
  const revision = new Revision(checkout, run.base ?? merged?.commit ?? "");
  try {
    run.progress?.("Finding the roots");
    const head = { repository, discovery: await discover(repository, folder) };
    const earlier = repository.atRevision(revision);
    const base = { repository: earlier, discovery: await discover(earlier, folder) };
    const isWanted = ({ before, after }: Pair<FoundRoot>) =>
      [before, after].some((it) => it?.folders.some((each) => isInside(folder, each)));
    const pairs = pairRoots(base, head).filter(isWanted);
    const unread = [...head.discovery.unreadable].filter(([path]) => isInside(folder, path));
    if (pairs.length === 0)
      throw new InputError(unread[0]?.[1] ?? `No configuration files: there is no .tf file below ${folder}.`);
    const { changed } = revision;
    const reach = await Reach.of(base, head, changed);
    const jobs: Job<{ plans: Reviewed[]; refusals: Diagnostic[] }>[] = [];
    let started = 0;
    for (const pair of pairs) {
      const found = pair.after ?? pair.before;
      if (!found || !(await reach.mayReach(pair))) continue;
      const work = async (engine: Engine) => {
        run.progress?.(`Planning ${pathFrom(repository.top, found.folder)} (${++started} of ${jobs.length})`);
        const own = checkout.snapshot(engine);
        const before = new Revision(own, revision);
        const setting = {
          api: own.api,
          base: { ...base, repository: own.repository.atRevision(before) },
          head: { ...head, repository: own.repository },
          request: run.request ?? {},
          changed,
        };
        return { plans: await reviewRoot(setting, pair, before, run.environment), refusals: own.refusals() };
      };
      jobs.push({ size: (await sizeOf(repository, found)) * REVIEW_TO_CHECK, run: work });
    }
    const results = await inParallel(jobs, run.threads);
    const unreviewed = unread
      .filter(([path]) => changed.includes(path))
      .map(([, detail]): Diagnostic => ({ severity: "warning", summary: "File not reviewed", detail, values: [] }));
    const refusals = [unreviewed, checkout.refusals(), ...results.map((it) => it.refusals)].flat();
    const name = merged ? `the merge base with ${merged.branch}` : run.base;
    const short = revision.commit.slice(0, 7);
    return {
      base: name?.startsWith(short) ? short : `${name} (${short})`,
      top: repository.top,
      rootCount: pairs.length,
      plans: withDownstream(
        results.flatMap(({ plans }) => plans),
        pairs.flatMap(({ after }) => after ?? []),
        repository.top,
      ),
      warnings: groupBy(refusals, ({ detail }) => detail).map(([first]) => first),
    };
  } finally {
    revision.close();
  }
}

/** The environments of a root are reviewed together, since an edit may be meant for only one of them. */
async function reviewRoot(
  setting: Setting,
  { before, after }: Pair<FoundRoot>,
  revision: Revision,
  only: string | undefined,
): Promise<Reviewed[]> {
  const { base, head } = setting;
  const { top } = head.repository;
  const environments = {
    before: before && (await withWorkspaces(base.repository, before)),
    after: after && (await withWorkspaces(head.repository, after)),
  };
  const results: (Simulated & { name?: string; isNew: boolean })[] = [];
  for (const pair of await pairEnvironments(base, head, environments)) {
    const name = (pair.after ?? pair.before)?.name;
    if (only !== undefined && name !== only) continue;
    revision.takeGaps();
    const simulated = await simulate(setting, {
      before: before && pair.before && { ...before, environment: pair.before },
      after: after && pair.after && { ...after, environment: pair.after, onlyIn: pair.onlyIn },
    }).catch((error) => failure(messageOf(error)));
    const gaps = revision.takeGaps().map((message) => ({ address: "", message }));
    const result = simulated ? withoutMadeUpKeys(simulated) : gaps.length > 0 && nothing();
    if (result) results.push({ ...result, unseen: [...result.unseen, ...gaps], name, isNew: !pair.before });
  }

  const path = (after ?? before)?.folder ?? top;
  const reviewed: Reviewed[] = [];
  for (const { shown, compared, hidesOutputs, name, isNew, ...result } of results) {
    const edits = compared ? await editsOf(compared) : [];
    const beyond = compared
      ? [
          ...unsimulated(edits, compared),
          ...encryptedEdits(compared),
          ...(await withoutEffect(edits, compared, results)),
        ]
      : [];
    const plan = {
      folder: pathFrom(top, path),
      ...(name && { environment: name }),
      ...result,
      unseen: [...result.unseen, ...beyond],
    };
    const notes = [
      isNew && "new",
      before && before.folder !== path && `was ${pathFrom(top, before.folder)}`,
      (after ?? before)?.asModule && "a module that nothing here calls",
    ];
    reviewed.push({
      plan,
      path,
      shown,
      hidesOutputs,
      note: notes.filter(Boolean).join(", ") || undefined,
      removed: edits.filter((edit) => !edit.after),
    });
  }
  return reviewed;
}
