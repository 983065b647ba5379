/** Chains of causes, and the root causes that they end at. */

import { groupBy, withoutKeys } from "../../common/groups.ts";
import { some } from "../../common/words.ts";
import type { Explanation, Link, RootCause } from "../../types.ts";
import { bold, dim, paragraphs, prose, wrap, yellow } from "../terminal.ts";
import { instancesName, section } from "./plan.ts";
import type { Source } from "./source.ts";

const EFFECTS: Record<Explanation["effect"], string> = {
  "deferred-read": "is read during apply",
  "plan-read": "is read during plan",
  create: "is created",
  update: "is updated",
  replace: "is replaced",
  delete: "is destroyed",
  "no-change": "does not change",
  forget: "is forgotten",
  "unknown-expansion": "has instances that cannot be counted",
};

/** A sentence under its subject's address need not repeat it. */
const afterTitle = (address: string, message: string) =>
  message.startsWith(`${address} `) ? message.slice(address.length + 1) : message;

/** The effect at the top, and the root cause at the bottom. */
export function chainText(chain: Link[], source: Source): string {
  const lines = chain.flatMap(({ address, message, location, madeFrom = [] }, at) => {
    const last = at === chain.length - 1;
    const title = `  ${last ? yellow("●") : dim("○")} ${last ? bold(address) : address}  ${source.place(location)}`;
    return [
      title.trimEnd(),
      ...wrap(afterTitle(address, message), 6).map((line) => `  ${last ? " " : dim("│")}   ${line}`),
      // A Terragrunt file may be far from the module that it sets a value for.
      ...madeFrom
        .filter(({ location }) => location.file.endsWith(".hcl"))
        .toReversed()
        .map(({ address, location }) => `      ${dim("made from")} ${address}  ${source.place(location)}`),
    ];
  });
  return lines.join("\n");
}

/** Instances of one block that have the same story share one telling. */
export function explanationsText(explanations: Explanation[], source: Source): string {
  const story = ({ address, effect, chain }: Explanation) =>
    withoutKeys([address, effect, ...chain.map((link) => link.address + link.message)].join());
  return paragraphs(
    groupBy(explanations, story).map((group) => {
      const [{ effect, chain, onlyBecauseDeferred, incomplete }] = group;
      return paragraphs([
        bold(`${instancesName(group)} ${EFFECTS[effect]}`),
        chainText(chain, source),
        onlyBecauseDeferred
          ? prose("Only a deferred read causes this: the value may well turn out the same.", 2, yellow)
          : "",
        incomplete ? prose(`Not certain: ${incomplete}`, 2, dim) : "",
      ]);
    }),
  );
}

export function ineffectiveEditsText(edits: Explanation[], source: Source): string {
  const links = edits.flatMap(({ chain }) => chain);
  const entries = groupBy(links, ({ message }) => withoutKeys(message)).map((group) => entry(group, source).join("\n"));
  return section("Differences that have no effect", entries);
}

/** One telling for instances of a block that have the same to say. */
function entry(group: [Link | RootCause, ...(Link | RootCause)[]], source: Source): string[] {
  const [{ address, message, location }] = group;
  const title = `  ${yellow("●")} ${instancesName(group)}  ${source.place(location)}`.trimEnd();
  return [title, prose(afterTitle(address, message), 4)];
}

/** A cause whose only effect is itself needs no telling. */
export function rootCausesText(causes: RootCause[], source: Source): string {
  const spreading = causes.filter(({ address, effects }) => effects.some((effect) => effect !== address));
  const entries = groupBy(spreading, ({ address, message }) => withoutKeys(address + message)).map((group) => {
    const effects = [...new Set(group.flatMap((cause) => cause.effects))];
    return [...entry(group, source), prose(some(effects), 4, dim)].join("\n");
  });
  return section("Root causes", entries);
}
