/** Finds what is coloured in HCL, a line at a time. A parser would be a sixth of the page's first download. */

export type TokenKind = "keyword" | "label" | "string" | "number" | "function" | "comment";

/** Offsets are from the start of the line. */
export type OnToken = (kind: TokenKind, from: number, to: number) => void;

/** What is open at a place in the text, the innermost first. */
export interface Nesting {
  kind: "quotes" | "heredoc" | "interpolation" | "braces" | "comment";
  /** The word that ends a heredoc. */
  marker?: string;
  outer: Nesting | undefined;
}

const NAME = String.raw`[\p{ID_Start}_][\p{ID_Continue}-]*`;
const HEADER = new RegExp(
  String.raw`^(\s*)(?!(?:for|if|in)\s)(${NAME})(?=\s*["{]|\s+(?!i[fn]\s)\p{L})((?:\s*(?:"[^"]*"?|${NAME}))*)`,
  "u",
);
const IN_CODE = new RegExp(
  String.raw`#.*|//.*|/\*|["{]|~?\}|<<-?${NAME}$|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|${NAME}`,
  "gu",
);
const IN_QUOTES = /\\.|\$\$\{|%%\{|([$%]\{~?|")/g;
const IN_HEREDOC = /\$\$\{|%%\{|([$%]\{~?)/g;
const CALL = /\s*\(/y;
const ASSIGNMENT = /\s*=(?![=>])/y;

function matchAt(pattern: RegExp, line: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(line);
}

/** Gives what is still open at the end of the line. */
export function scanLine(line: string, opened: Nesting | undefined, found: OnToken): Nesting | undefined {
  if (opened?.kind === "heredoc" && line.trim() === opened.marker) {
    found("keyword", line.indexOf(opened.marker), line.trimEnd().length);
    return opened.outer;
  }
  let nesting = opened;
  let at = opened ? 0 : scanHeader(line, found);
  const take = (kind: TokenKind, to: number) => {
    if (to > at) found(kind, at, to);
    at = to;
  };
  const open = (kind: Nesting["kind"], marker?: string) => {
    nesting = { kind, marker, outer: nesting };
  };
  const close = () => {
    nesting = nesting?.outer;
  };

  function scanComment(): void {
    const end = line.indexOf("*/", at);
    take("comment", end < 0 ? line.length : end + 2);
    if (end >= 0) close();
  }

  function scanTemplate(pattern: RegExp): void {
    let match = matchAt(pattern, line, at);
    while (match && !match[1]) match = pattern.exec(line);
    take("string", match ? match.index + Number(match[0] === '"') : line.length);
    if (match?.[0] === '"') close();
    else if (match) {
      take("function", at + match[0].length);
      open("interpolation");
    }
  }

  function scanCode(): void {
    const { 0: text = "", index = line.length } = matchAt(IN_CODE, line, at) ?? {};
    at = index;
    const end = index + text.length;
    const closes = text === "}" || text === "~}";
    const kind = closes ? nesting?.kind === "interpolation" && "function" : kindOf(text, line, index);
    if (text.startsWith("<<")) at += text.startsWith("<<-") ? 3 : 2;
    if (kind) take(kind, end);
    if (text === '"') open("quotes");
    else if (text === "/*") open("comment");
    else if (text.startsWith("<<")) open("heredoc", text.replace(/^<<-?/, ""));
    // Braces are counted only to find the one that ends an interpolation.
    else if (text === "{" && nesting) open("braces");
    else if (closes) close();
    at = end;
  }

  while (at < line.length) {
    if (nesting?.kind === "comment") scanComment();
    else if (nesting?.kind === "quotes") scanTemplate(IN_QUOTES);
    else if (nesting?.kind === "heredoc") scanTemplate(IN_HEREDOC);
    else scanCode();
  }
  // A quoted string cannot go on past its line, so a missing quote spoils only that line.
  return nesting?.kind === "quotes" ? nesting.outer : nesting;
}

/** A block's type and labels, if the line starts with them. Gives where they end. */
function scanHeader(line: string, found: OnToken): number {
  const [header = "", indent = "", type = "", labels = ""] = HEADER.exec(line) ?? [];
  if (type) found("keyword", indent.length, indent.length + type.length);
  if (labels) found("label", header.length - labels.trimStart().length, header.length);
  return header.length;
}

function kindOf(text: string, line: string, index: number): TokenKind | undefined {
  if (text === '"') return "string";
  if (/^[#/]/.test(text)) return "comment";
  if (text.startsWith("<<")) return "keyword";
  const end = index + text.length;
  if (/^\{?$/.test(text) || line[index - 1] === ".") return undefined;
  if (/^\d/.test(text)) return "number";
  if (matchAt(ASSIGNMENT, line, end)) return undefined;
  if (/^(true|false|null)$/.test(text)) return "number";
  if (/^(for|in|if|else|endfor|endif)$/.test(text)) return "keyword";
  return matchAt(CALL, line, end) ? "function" : undefined;
}
