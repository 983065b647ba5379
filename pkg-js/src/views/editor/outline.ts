/** Where things are in HCL text, for hover, completion and the variables form. What they mean is the engine's business. */
import type { SyntaxNode } from "@lezer/common";
import { hclLanguage } from "codemirror-lang-hcl";
import type { Files } from "../../types.ts";
import { folderOf } from "../model/scenario.ts";

/** A block's type and then its labels, such as `["resource", "aws_vpc", "main"]`. */
export type Header = string[];

export interface Argument {
  name: string;
  /** Of its value. */
  from: number;
  to: number;
}

export const parse = (text: string): SyntaxNode => hclLanguage.parser.parse(text).topNode;

function headerOf(block: SyntaxNode, text: string): Header {
  const parts = [...block.getChildren("BlockType"), ...block.getChildren("BlockLabel")];
  return parts.map(({ from, to }) => text.slice(from, to).replaceAll('"', ""));
}

/** The headers of the blocks round a node, the outermost first. */
export function headersAround(node: SyntaxNode, text: string): Header[] {
  const headers: Header[] = [];
  for (let at: SyntaxNode | null = node; at; at = at.parent)
    if (at.name === "Block") headers.unshift(headerOf(at, text));
  return headers;
}

/** The arguments of a block or of a whole file. */
export function argumentsOf(holder: SyntaxNode, text: string): Argument[] {
  return (holder.getChild("Body")?.getChildren("Attribute") ?? []).flatMap((attribute) => {
    const [name, value] = [attribute.getChild("Identifier"), attribute.getChild("Expression")];
    return name && value ? [{ name: text.slice(name.from, name.to), from: value.from, to: value.to }] : [];
  });
}

/** The top-level blocks of one module, with the source text of their arguments. */
export function blocksIn(files: Files, folder: string): { header: Header; values: Map<string, string> }[] {
  return Object.entries(files)
    .filter(([path]) => folderOf(path) === folder && /\.(tf|tofu)$/.test(path))
    .flatMap(([, text]) =>
      (parse(text).getChild("Body")?.getChildren("Block") ?? []).map((block) => ({
        header: headerOf(block, text),
        values: new Map(argumentsOf(block, text).map(({ name, from, to }) => [name, text.slice(from, to)])),
      })),
    );
}

/** How an expression names the block, if it can. */
export function referenceTo([kind, ...labels]: Header): string | undefined {
  if (kind === "resource") return labels.join(".");
  if (kind === "data" || kind === "module" || kind === "ephemeral") return [kind, ...labels].join(".");
  return kind === "variable" ? `var.${labels[0]}` : undefined;
}
