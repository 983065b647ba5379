/** The static HTML of an example, as Markdown nodes. Text stays in text nodes, so the site's own tools escape it. */
import type { RootContent } from "mdast";
import { outcomeLines, piecesOf } from "../common/plan-lines.ts";
import { type Report, timingOf } from "../common/report.ts";
import { releaseName } from "../common/words.ts";
import type { Fence } from "./fence.ts";

/** `hName` and `hProperties` are how remark-rehype and MDX learn the HTML of a node that Markdown lacks. */
export function element(name: string, properties: object, ...children: (RootContent | string)[]): RootContent {
  const nodes = children.map((child) => (typeof child === "string" ? { type: "text", value: child } : child));
  return { type: "knownafterElement", data: { hName: name, hProperties: properties }, children: nodes } as never;
}

/** The fence stays a code node, so that the site's highlighter treats it as any other. */
export function listingMarkup({ node, text, options }: Fence, caption: string): RootContent {
  const data = Object.entries({ ...options, source: text }).map(([name, value]) => [`data-${name}`, value]);
  const heading = caption ? [element("p", { className: ["knownafter-caption"] }, caption)] : [];
  const note = options.note ? [element("p", {}, options.note)] : [];
  const code = text ? [{ ...node, meta: null, value: text }] : [];
  return element("div", Object.fromEntries(data), ...heading, ...note, ...code);
}

export function planMarkup(report: Report): RootContent {
  const pieces = outcomeLines(report).flatMap((line) => [...piecesOf(line), { text: "\n", tone: undefined }]);
  // Markdown's text nodes lose the spaces at the ends of lines, which a plan needs.
  const hChildren = pieces.map(({ text, tone }) => {
    const content = { type: "text", value: text };
    const properties = { className: [`knownafter-${tone}`] };
    return tone ? { type: "element", tagName: "span", properties, children: [content] } : content;
  });
  const plan = {
    type: "knownafterElement",
    data: { hName: "pre", hProperties: { tabIndex: 0 }, hChildren },
    children: [],
  };
  const reads = report.dataSources.map((source) =>
    element("li", {}, element("code", {}, source.address), ` (${timingOf([source])}): ${source.reason}`),
  );
  return element(
    "div",
    { "data-output": "" },
    element("p", { className: ["knownafter-caption"] }, `The plan on ${releaseName(report.version)}`),
    plan as never,
    ...(reads.length > 0 ? [element("ul", {}, ...reads)] : []),
  );
}
