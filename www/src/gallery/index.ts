/** The gallery, in the order that it is shown. */
import { AWS_MODULE, AWS_POLICY, AZURE_LOCATION, GOOGLE_PROJECT, STAND_INS } from "./clouds.ts";
import { FIRST_EXAMPLE } from "./first.ts";
import { EARLY_READ, NEVER_SETTLES, STALE_READ, UNKNOWN_KEYS } from "./problems.ts";
import { CHECK_BLOCK, DOTTED_KEY, INDEXED_DEPENDS_ON, OLD_DEPENDS_ON, THREE_READS } from "./rules.ts";
import { NEWEST_IMAGE, SHIFTED_LIST, TWO_OWNERS } from "./traps.ts";

export const EXAMPLE_GROUPS = [
  {
    title: "Five problems, and their cures",
    examples: [FIRST_EXAMPLE, EARLY_READ, STALE_READ, NEVER_SETTLES, UNKNOWN_KEYS],
  },
  { title: "In real clouds", examples: [AWS_MODULE, AWS_POLICY, AZURE_LOCATION, GOOGLE_PROJECT, STAND_INS] },
  { title: "The commonest traps", examples: [TWO_OWNERS, SHIFTED_LIST, NEWEST_IMAGE] },
  {
    title: "The rules, release by release",
    examples: [THREE_READS, OLD_DEPENDS_ON, DOTTED_KEY, INDEXED_DEPENDS_ON, CHECK_BLOCK],
  },
];

export const EXAMPLES = EXAMPLE_GROUPS.flatMap(({ examples }) => examples);
