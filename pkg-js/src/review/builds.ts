/** Changed files that no plan reads, but from which something that it uses may be built. */
import { basename, dirname, resolve } from "pathe";
import { groupBy } from "../common/groups.ts";
import { some } from "../common/words.ts";
import type { Discovery } from "../folder/discovery.ts";
import type { Root } from "../folder/root.ts";
import { MADE_BY_INIT } from "../folder/root-files.ts";
import { isInside, pathFrom } from "../folder/tree.ts";
import type { Unseen } from "../types.ts";

export const RUNS_A_PROGRAM = /^\s*data\s+"?external\b/m;
/** Terraform's own files, prose and hidden files. */
const NEVER_A_SOURCE = /\.((tf|tofu|tfvars)(\.json)?|hcl|md)$|(^|\/)\./;
/** Settings and keys, which a pipeline fetches and does not build. */
const NEVER_BUILT = /\.(json|ya?ml|txt|env|pem|key|pub|crt|hcl|tfvars)$/;

interface Build {
  /** In words. */
  product: string;
  isSource(path: string): boolean;
}

/** `root` has been deployed. `folders` are those of its modules. */
export async function changedSources(
  root: Root,
  folders: string[],
  changed: string[],
  { modules }: Discovery,
): Promise<Unseen[]> {
  const { repository } = root;
  const isAnothers = (path: string) => {
    const owner = [...repository.upwards(path)].find((folder) => modules.has(folder));
    return owner !== undefined && !folders.includes(owner) && !isInside(owner, root.folder);
  };
  const unread = changed.filter(
    (path) =>
      !NEVER_A_SOURCE.test(pathFrom(repository.top, path)) &&
      !root.files.requests.has(pathFrom(root.folder, path)) &&
      !isAnothers(path),
  );
  if (unread.length === 0) return [];

  const programs = folders.flatMap((folder): Build[] => {
    const texts = Object.values(modules.get(folder)?.files ?? {}).filter((text) => RUNS_A_PROGRAM.test(text));
    const isSource = (path: string) => isInside(folder, path) || texts.some((text) => text.includes(basename(path)));
    return texts.length > 0 ? [{ product: "the result of an external data source", isSource }] : [];
  });
  const builds = [...(await ignoredProducts(root)), ...programs];
  const sources = unread.filter((path) => builds.some(({ isSource }) => isSource(path)));
  if (sources.length === 0) return [];
  const products = new Set(builds.filter(({ isSource }) => sources.some(isSource)).map(({ product }) => product));
  const names = some(
    sources.map((path) => pathFrom(repository.top, path)),
    3,
  );
  return [
    {
      address: "",
      message: `The change to ${names} may alter ${some([...products], 3)}, which is made outside Terraform.`,
    },
  ];
}

/** What the root reads and git ignores. Its sources are taken to be in the nearest folder above it that git does not. */
async function ignoredProducts({ folder, files, repository }: Root): Promise<Build[]> {
  const read = [...files.requests].filter(
    (request) => !request.endsWith("/") && !NEVER_BUILT.test(request) && !MADE_BY_INIT.test(request),
  );
  const ways = read.map((request) => {
    const path = resolve(folder, request.replace(/\*+$/, ""));
    const above = [...repository.upwards(dirname(path))].map((each) => `${each}/`);
    return [request.endsWith("*") ? `${path}/` : path, ...above];
  });
  const ignored = new Set(await repository.host.suppliedByPipeline?.([...new Set(ways.flat())]));
  const products = ways.flatMap((way) => {
    const at = way.findIndex((path) => !ignored.has(path));
    const [product, sources] = [way[at - 1], way[at]];
    return product && sources ? { product, sources } : [];
  });
  return groupBy(products, ({ product }) => product).map(([{ product, sources }]) => ({
    product: pathFrom(repository.top, product),
    isSource: (path) => isInside(sources, path),
  }));
}
