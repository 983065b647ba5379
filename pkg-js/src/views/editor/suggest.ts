/** What may be typed next: block types, provider types and arguments from the packs, references and functions. */
import {
  type Completion,
  type CompletionContext,
  type CompletionResult,
  snippetCompletion,
} from "@codemirror/autocomplete";
import type { SchemaResult } from "../../types.ts";
import { folderOf } from "../model/scenario.ts";
import type { Session } from "../model/session.ts";
import { blocksIn, type Header, headersAround, parse, referenceTo } from "./outline.ts";

const BLOCKS = [
  'resource "${type}" "${name}" {\n\t${}\n}',
  'data "${type}" "${name}" {\n\t${}\n}',
  'variable "${name}" {\n\tdefault = ${}\n}',
  'output "${name}" {\n\tvalue = ${}\n}',
  'module "${name}" {\n\tsource = "./${}"\n}',
  'provider "${name}" {\n\t${}\n}',
  "locals {\n\t${}\n}",
].map((snippet) => snippetCompletion(snippet, { label: snippet.slice(0, snippet.indexOf(" ")), detail: "block" }));

const META_ARGUMENTS = ["count", "for_each", "depends_on", "provider"];
const REPLACES = { always: " · forces replacement", conditional: " · may force replacement", never: "", undecided: "" };

const argument = (label: string, detail: string, boost = 0): Completion => ({
  label,
  detail,
  boost,
  apply: `${label} = `,
});

export async function suggest(session: Session, context: CompletionContext): Promise<CompletionResult | null> {
  if (!/\.(tf|tofu)$/.test(session.file.value)) return null;
  const line = context.state.doc.lineAt(context.pos);
  const before = line.text.slice(0, context.pos - line.from);
  const word = /[\w-]*$/.exec(before)?.[0] ?? "";
  const offer = (options: Completion[], typed = word) => ({
    from: context.pos - typed.length,
    options,
    validFor: /^[\w-]*$/,
  });

  const label = /^\s*(resource|data)\s+"[\w-]*$/.exec(before);
  // The provider's name decides the list, so it is asked for again until that is whole.
  if (label) return { ...offer(await typeNames(session, word, label[1] === "data")), validFor: /^[a-z]+_[\w-]*$/ };
  if (!context.explicit && !/[\w.]$/.test(before)) return null;

  if (before.trim() === word) {
    // A half-typed line derails the parser, so the place is found without it.
    const text = context.state.sliceDoc(0, line.from) + context.state.sliceDoc(line.to);
    const node = parse(text).resolveInner(line.from, 0);
    if (node.name === "TemplateLiteral" || node.name === "BlockComment" || node.name === "Object") return null;
    const headers = headersAround(node, text);
    if (node.name !== "Tuple") return offer(headers.length ? await argumentNames(session, headers) : BLOCKS);
  }
  const code = before.replace(/"(?:[^"\\$]|\\.|\$(?!\{))*("|\$\{)/g, " ");
  if (/["#]|\/\//.test(code) || /^\d/.test(word) || /^(resource|data|module|variable|output|provider)\s/.test(before))
    return null;

  const path = /[\w.-]*$/.exec(before)?.[0] ?? "";
  const blocks = blocksIn(session.step.value.files, folderOf(session.file.value));
  const owner = blocks.find(({ header }) => `${referenceTo(header)}.${word}` === path);
  if (owner) {
    const attributes = await attributesOf(session, owner.header, "");
    return offer(attributes.map(([label, { type }]) => ({ label, detail: type })));
  }
  const references = blocks.flatMap(({ header, values }) =>
    header[0] === "locals" ? [...values.keys()].map((name) => `local.${name}`) : (referenceTo(header) ?? []),
  );
  const { functions } = await session.engine.about();
  return offer(
    [
      ...references.map((label) => ({ label, boost: 1 })),
      ...["true", "false", "null"].map((label) => ({ label })),
      ...(path === word
        ? functions.map((label) => snippetCompletion(`${label}(\${})`, { label, detail: "function" }))
        : []),
    ],
    path,
  );
}

async function typeNames(session: Session, typed: string, data: boolean): Promise<Completion[]> {
  const { providers } = await session.engine.about();
  const provider = providers.find((name) => typed.startsWith(`${name}_`) || typed === name);
  if (!provider) return providers.map((name) => ({ label: `${name}_`, detail: "provider" }));
  const types = await session.engine.types(provider);
  return (data ? types.dataSources : types.resources).map((label) => ({ label }));
}

/** Those directly below `prefix`. A type that no pack has gives none. */
async function attributesOf(session: Session, [kind, type]: Header, prefix: string) {
  if (kind !== "resource" && kind !== "data") return [];
  const schema = await session.engine.schema(kind === "data" ? `data.${type}` : `${type}`).catch(() => undefined);
  return Object.entries<SchemaResult["attributes"][string]>(schema?.attributes ?? {})
    .filter(([name]) => name.startsWith(prefix) && !name.includes(".", prefix.length))
    .map(([name, attribute]) => [name.slice(prefix.length), attribute] as const);
}

async function argumentNames(session: Session, [outer = [], ...nested]: Header[]): Promise<Completion[]> {
  const names = nested.flatMap(([type, label]) => (type === "content" ? [] : [type === "dynamic" ? label : type]));
  const attributes = await attributesOf(session, outer, names.map((name) => `${name}.`).join(""));
  const own = attributes.flatMap(([label, { type, required, optional, forcesReplacement }]) => {
    if (type === "block") return snippetCompletion(`${label} {\n\t\${}\n}`, { label, detail: "block" });
    const detail = `${type}${required ? " · required" : ""}${outer[0] === "data" ? "" : REPLACES[forcesReplacement]}`;
    return required || optional ? argument(label, detail, Number(required)) : [];
  });
  const takesMeta = nested.length === 0 && ["resource", "data", "module"].includes(outer[0] ?? "");
  return [...own, ...(takesMeta ? META_ARGUMENTS.map((name) => argument(name, "meta-argument", -1)) : [])];
}
