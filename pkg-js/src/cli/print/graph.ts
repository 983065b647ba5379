/** The graph of causes in Mermaid and in DOT. Names are quoted so that they stay text. */
import type { CauseGraph } from "../../types.ts";

type Node = CauseGraph["nodes"][number];

const PHASES = ["plan", "apply"] as const;
const label = ({ symbol, address }: Node) => `${symbol} ${address}`.trim();

/** Addresses are no good as identifiers in either language. */
function numbered({ nodes, edges }: CauseGraph) {
  const ids = new Map(nodes.map((node, at) => [node.address, `n${at}`]));
  const lanes = PHASES.map((phase) => ({
    phase,
    nodes: nodes.map((node, at) => ({ ...node, id: `n${at}` })).filter((node) => node.phase === phase),
  }));
  return {
    lanes: lanes.filter((lane) => lane.nodes.length > 0),
    arrows: edges.map((edge) => ({ ...edge, from: ids.get(edge.from), to: ids.get(edge.to) })),
  };
}

export function mermaid(graph: CauseGraph): string {
  const quote = (text: string) =>
    `"${text.replace(/["#&<>`%\\$:\p{Cc}]/gu, (mark) => `#${mark.codePointAt(0)};`) || " "}"`;
  // Mermaid reads labels as Markdown, where a leading + or - starts a list.
  const nodeLabel = (node: Node) => quote(label(node)).replace(/^"([-+])/, (_, mark) => `"#${mark.codePointAt(0)};`);
  const { lanes, arrows } = numbered(graph);
  return [
    "flowchart LR",
    ...lanes.flatMap(({ phase, nodes }) => [
      `  subgraph ${phase} ["During ${phase}"]`,
      ...nodes.map(
        (node) => `    ${node.id}${node.kind === "data" ? `([${nodeLabel(node)}])` : `[${nodeLabel(node)}]`}`,
      ),
      "  end",
    ]),
    ...arrows.map(
      (arrow) => `  ${arrow.from} ${arrow.kind === "holds-back" ? "-.->" : "-->"}|${quote(arrow.label)}| ${arrow.to}`,
    ),
  ].join("\n");
}

export function dot(graph: CauseGraph): string {
  const quote = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("&", "&amp;")}"`;
  const { lanes, arrows } = numbered(graph);
  return [
    "digraph causes {",
    "  rankdir = LR",
    "  node [shape = box]",
    ...lanes.flatMap(({ phase, nodes }) => [
      `  subgraph cluster_${phase} {`,
      `    label = "During ${phase}"`,
      ...nodes.map(
        (node) => `    ${node.id} [label = ${quote(label(node))}${node.kind === "data" ? ", style = rounded" : ""}]`,
      ),
      "  }",
    ]),
    ...arrows.map(
      (arrow) =>
        `  ${arrow.from} -> ${arrow.to} [label = ${quote(arrow.label)}${arrow.kind === "holds-back" ? ", style = dashed" : ""}]`,
    ),
    "}",
  ].join("\n");
}
