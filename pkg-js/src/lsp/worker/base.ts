/** What the text in the editor is planned against: a simulated deployment of the last commit. */
import { resolve } from "pathe";
import { errorsOf } from "../../common/report.ts";
import type { Checkout } from "../../disk/checkout.ts";
import { Git } from "../../disk/git.ts";
import { Revision } from "../../disk/revision.ts";
import { openBase } from "../../folder/deploy.ts";
import type { Root } from "../../folder/root.ts";
import { InputError } from "../../folder/tree.ts";
import { askLeniently, isWorkspaceGuessed } from "../../folder/workspaces.ts";
import { deploy, plan } from "../../node.ts";

export interface Base {
  state?: string;
  /** The workspace was a guess that failed, so it is a stand-in. */
  unknownWorkspace?: boolean;
  /** Such as `against 1a2b3c4`. */
  words: string;
  /** There is a last commit, but what it would have deployed is not known. */
  isLost?: boolean;
}

export async function baseOf(checkout: Checkout, root: Root): Promise<Base> {
  try {
    const hasCommit = checkout.inGit && new Git(checkout.repository.top).commit("HEAD");
    return (hasCommit && (await lastCommit(checkout, root))) || (await nothing(root));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const words = `from nothing, since the last commit cannot be planned: ${error.message}`;
    return { ...(await nothing(root)), words, isLost: true };
  }
}

async function nothing(root: Root): Promise<Base> {
  if (isWorkspaceGuessed(root)) await askLeniently(root, plan);
  return { words: "from nothing", unknownWorkspace: root.options.unknownWorkspace };
}

/** Nothing, if the root or its environment is new. */
async function lastCommit(checkout: Checkout, root: Root): Promise<Base | undefined> {
  const revision = new Revision(checkout, "HEAD");
  try {
    const { environment } = root.request;
    const own = environment?.varFiles?.at(-1);
    if (own && !(await revision.read(own))) return undefined;
    const varFiles: string[] = [];
    for (const path of environment?.varFiles ?? []) if (await revision.read(path)) varFiles.push(path);
    const earlier = await openBase(root, revision, { ...environment, varFiles });
    if (!earlier.hasConfiguration) return undefined;
    const deployed = await askLeniently(earlier, deploy);
    const [reason] = [...revision.takeGaps(), ...errorsOf(deployed).map(({ summary }) => summary)];
    if (reason) throw new InputError(reason);
    const words = `against ${revision.commit.slice(0, 7)}`;
    return { state: deployed.state, unknownWorkspace: earlier.options.unknownWorkspace, words };
  } finally {
    revision.close();
  }
}

/** One of these changes whenever the last commit does. */
export function filesOfHead({ inGit, repository: { top } }: Checkout): string[] {
  if (!inGit) return [resolve(top, ".git")];
  try {
    const git = new Git(top);
    const names = ["HEAD", git.ask(["symbolic-ref", "--quiet", "HEAD"]) ?? "HEAD", "reftable/tables.list"];
    const paths = git.ask(["rev-parse", ...names.flatMap((name) => ["--git-path", name])]);
    return paths?.split("\n").map((path) => resolve(top, path)) ?? [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return [];
  }
}
