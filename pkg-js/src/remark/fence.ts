/** Reads a marked fence: its options from the opening line, and its claims from `# expect` lines. */
import type { Code, RootContent } from "mdast";
import { LISTING_OPTIONS, type Listing } from "../views/model/listing.ts";

const EXAMPLE_OPTIONS = ["release", "editable", "open"] as const;
const OPTION = /([^\s=]+)(?:=(?:"([^"]*)"|'([^']*)'|(\S*)))?/g;
const CLAIM = /^[ \t]*# expect (.*)(?:\r?\n|$)/gm;

export interface Fence extends Listing {
  node: Code;
  /** Those that hold for the whole example. */
  shared: Partial<Record<(typeof EXAMPLE_OPTIONS)[number], string>>;
  claims: string[];
}

export function isMarked(node: RootContent | undefined): node is Code {
  return node?.type === "code" && /^knownafter(\s|$)/.test(node.meta ?? "");
}

export function readFence(node: Code): Fence {
  const given = [...(node.meta ?? "").matchAll(OPTION)]
    .slice(1)
    .map(([, name = "", double, single, bare]) => [name, double ?? single ?? bare ?? ""] as const);
  const known: readonly string[] = [...LISTING_OPTIONS, ...EXAMPLE_OPTIONS];
  const stray = given.find(([name]) => !known.includes(name));
  if (stray) throw new Error(`A fence has no option "${stray[0]}". It takes: ${known.join(", ")}.`);
  const among = (names: readonly string[]) => Object.fromEntries(given.filter(([name]) => names.includes(name)));
  return {
    node,
    text: node.value.replace(CLAIM, "").trimEnd(),
    options: among(LISTING_OPTIONS),
    shared: among(EXAMPLE_OPTIONS),
    claims: [...node.value.matchAll(CLAIM)].map(([, claim = ""]) => claim.trim()),
  };
}
