// The remark plugin, in the pipeline that a docs site has.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import remarkKnownafter from "knownafter/remark";
import rehypeStringify from "rehype-stringify";
import remarkParse from "remark-parse";
import remarkRehype from "remark-rehype";
import { unified } from "unified";

async function html(value, options) {
  const pipeline = unified().use(remarkParse).use(remarkKnownafter, options).use(remarkRehype).use(rehypeStringify);
  return String(await pipeline.process({ path: "guide.md", value }));
}

const fence = (meta, ...lines) => `\`\`\`hcl ${meta}\n${lines.join("\n")}\n\`\`\`\n\n`;
const SOURCE =
  'resource "terraform_data" "a" { input = "<script>" }\ndata "external" "b" { program = [terraform_data.a.id] }';

test("a marked fence gains its plan, as text, and other fences are left alone", async () => {
  const marked = fence("knownafter editable", SOURCE, "# expect data.external.b apply");
  const page = await html(`> ${marked.replaceAll("\n", "\n> ")}\n\n${fence("", "plain {}")}`, { playground: "/play/" });
  assert.match(page, /<knownafter-example release="1\.15\.5" editable="" playground="\/play\/">/);
  assert.match(page, /<code class="language-hcl">resource/);
  assert.match(page, /# data\.external\.b will be read during apply/);
  assert.match(page, /\n {6}<span class="knownafter-create">\+<\/span> input +="? "&#x3C;script>"/);
  assert.doesNotMatch(page.replace(/data-source="[^"]*"/, ""), /<script>|expect/);
  assert.match(page, /<\/blockquote>\n<pre><code class="language-hcl">plain/);
});

test("neighbouring fences are the files and steps of one example", async () => {
  const page = await html(
    fence("knownafter release=1.5", SOURCE) +
      fence("knownafter step=2", "# expect no changes", "# expect terraform_data.a unchanged") +
      fence("knownafter step=3 replace=terraform_data.a title='By force'", "# expect terraform_data.a replace"),
  );
  assert.equal(page.match(/<knownafter-example/g).length, 1);
  assert.match(page, /Step 3 · By force[\s\S]*The plan on Terraform 1\.5\.7[\s\S]*as requested/);
});

const WRONG = [
  [
    fence("knownafter", SOURCE, "# expect data.external.b plan"),
    /guide\.md:3: .*expected "data\.external\.b plan", but it is "apply"/,
  ],
  [fence("knownafter", SOURCE, "# expect terraform_data.typo unchanged"), /not in the configuration/],
  [fence("knownafter", SOURCE, "# expect no changes"), /the changes are: .*\+ terraform_data\.a/],
  [fence("knownafter", SOURCE, "# expect error Cycle"), /the errors are: none/],
  [fence("knownafter", SOURCE, "# expect finding early-read"), /the findings are: none/],
  [fence("knownafter", SOURCE, "# expect on 0.12: data.external.b apply"), /on Terraform 0\.12\.31: the plan fails/],
  [fence("knownafter", SOURCE, "# expect the best"), /not a claim/],
  [fence("knownafter", "locals { a = var.b }"), /the plan fails with "Reference to undeclared input variable"/],
  [fence("knownafter relase=1.5", SOURCE), /no option "relase"/],
  [fence("knownafter step=0", SOURCE), /A step is a whole number/],
  [fence("knownafter", SOURCE) + fence("knownafter", SOURCE), /gives main\.tf twice/],
];

for (const [markdown, message] of WRONG) {
  test(`the build fails with ${message.source}`, () => assert.rejects(html(`Text.\n\n${markdown}`), message));
}

test("the Markdown in docs/embedding.md builds", async () => {
  const manual = readFileSync(new URL("../../docs/embedding.md", import.meta.url), "utf8");
  const [, markdown] = /````markdown\n([\s\S]*?)````/.exec(manual);
  assert.match(await html(markdown), /must be replaced/);
});
