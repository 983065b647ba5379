/** Reads a scenario from the code blocks inside the element. */
import { LISTING_OPTIONS, type Listing, scenarioFrom } from "../views/model/listing.ts";
import type { Scenario } from "../views/model/scenario.ts";

export function readScenario(host: HTMLElement): Scenario {
  // A highlighter may rewrite a `<pre>` as it likes, so the remark plugin puts the exact text on a wrapper.
  const blocks = [...host.querySelectorAll<HTMLElement>("[data-source], pre")].filter(
    (block) => !block.parentElement?.closest("[data-source]") && !block.closest("[data-output]"),
  );
  if (blocks.length === 0) throw new Error("It holds no <pre> with a configuration.");
  const listings = blocks.map(({ dataset, textContent }): Listing => {
    const given = LISTING_OPTIONS.filter((name) => dataset[name] !== undefined);
    return {
      text: dataset.source ?? unindented(textContent ?? ""),
      options: Object.fromEntries(given.map((name) => [name, dataset[name]])),
    };
  });
  return scenarioFrom(listings, host.getAttribute("release") ?? undefined, host.getAttribute("step") ?? undefined);
}

/** Without the indentation and the blank lines that laying out the HTML added. */
function unindented(text: string): string {
  const lines = text
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const depth = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => line.slice(depth)).join("\n");
}
