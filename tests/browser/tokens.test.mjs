// The editor's colours. Each case is HCL in which ‹k…› is a keyword, and l, s, n, f and c the other kinds of token.
import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "./source.mjs";

const { scanLine } = await source("pkg-js/src/views/editor/tokens.ts");

const CASES = {
  "block headers": '‹kresource› ‹l"a_b" "c"› {\n  ‹klifecycle› {}\n  ‹kdynamic› ‹lrule› {\n‹kdata› ‹l"half›',
  "literals and calls": "a1 = ‹fmax›(‹n1.5e3›, x.0, x.null, ‹nnull›, é-2) ? ‹ntrue› : provider::p::‹ff›()",
  "keywords as names": "in = x.for\nif = { null = ‹n1› }",
  "for expressions": "x = [\n  ‹kfor› k ‹kin› xs :\n  k ‹kif› k\n]",
  comments: 'a = ‹n1› ‹c# "b"›\n‹c// c›\n‹c/* d›\n‹ce {*/› f = ‹s"#"›',
  escapes: 'a = ‹s"\\" $${b} %%{c} $ d"›',
  interpolations: 'a = ‹s"b›‹f${›{ c = ‹s"›‹f${›d‹f}›‹s"› }.c‹f}›‹se"›',
  directives: 'a = ‹s"›‹f%{~› ‹kif› b ‹f~}›‹sc›‹f%{› ‹kendif› ‹f}›‹s"›',
  heredocs: 'a = <<-‹kEOT›\n‹s  "b # ›‹f${›c‹f}›\n‹s  EOT2›\n  ‹kEOT›\nd = ‹n1›',
  "a missing quote": 'a = ‹s"b›\nc = ‹n1›',
};

function marked(text) {
  let nesting;
  const lines = text.split("\n").map((line) => {
    let [done, result] = [0, ""];
    nesting = scanLine(line, nesting, (kind, from, to) => {
      result += `${line.slice(done, from)}‹${kind[0]}${line.slice(from, to)}›`;
      done = to;
    });
    return result + line.slice(done);
  });
  return lines.join("\n");
}

const joined = (text) => text.replace(/(?<=‹(\w)[^›]*)›‹(\w)/g, (seam, left, right) => (left === right ? "" : seam));

for (const [name, expected] of Object.entries(CASES))
  test(name, () => assert.equal(joined(marked(expected.replace(/‹\w|›/g, ""))), expected));
