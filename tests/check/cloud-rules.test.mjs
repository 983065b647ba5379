import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { findFiles, readCase, recordingOf } from "../conformance/case.mjs";
import { product } from "../conformance/product.mjs";
import { casePath, filesAt } from "./cases.mjs";

function filesOf(text) {
  const [main, ...rest] = text.split(/^-- (.*) --\n/m);
  const others = rest.flatMap((path, at) => (at % 2 ? [] : [[path, rest[at + 1]]]));
  return { "main.tf": main, ...Object.fromEntries(others) };
}

async function assertFindings(files, expected) {
  const { findings, diagnostics } = await product.check({ files });
  assert.deepEqual(
    diagnostics.filter(({ severity }) => severity === "error"),
    [],
  );
  const found = findings.map(({ severity, rule, affected }) => `${severity} ${rule} ${affected[0]}`);
  assert.equal(found.join(", ") || "nothing", expected);
  assert.ok(findings.every(({ advice }) => advice.endsWith(".")));
}

const sources = new Map();
const table = readFileSync(new URL("cloud-rules.txt", import.meta.url), "utf8");
for (const section of table.split(/^== /m).slice(1)) {
  const [heading, ...lines] = section.split("\n");
  const [title, expected] = heading.split(" | ");
  const source = lines.filter((line) => !line.startsWith("~~ ")).join("\n");
  sources.set(title, source);
  test(title, () => assertFindings(filesOf(source), expected));
  for (const twin of lines.filter((line) => line.startsWith("~~ "))) {
    const [difference, findings, edit] = twin.slice(3).split(" | ");
    const [from, to] = edit.replaceAll("\\n", "\n").split(" => ");
    test(`${title}, ${difference}`, () => {
      assert.equal(source.split(from).length, 2, `${from} must be there once`);
      return assertFindings(filesOf(source.split(from).join(to)), findings);
    });
  }
}

for (const [provider, versions, title, expected] of [
  ["aws", ["4.67.0", "5.100.0"], "two policies of one bucket", "warning competing-owners aws_s3_bucket_policy.a"],
  ["aws", ["4.67.0", "5.100.0"], "the newest image", "error moving-lookup aws_instance.app"],
  ["aws", ["4.67.0", "5.100.0"], "a key's alias for its ARN", "error perpetual-diff aws_instance.db"],
  [
    "google",
    ["5.42.0", "6.49.2"],
    "a binding by a topic's id and a member by its name",
    "error competing-owners google_pubsub_topic_iam_binding.all",
  ],
]) {
  test(`${title}, with older packs`, async () => {
    for (const version of versions) {
      const pin = `terraform {\n required_providers {\n ${provider} = { version = "${version}" }\n }\n}\n`;
      await assertFindings({ ...filesOf(sources.get(title)), "versions.tf": pin }, expected);
    }
  });
}

for (const path of findFiles([dirname(casePath("traps/any"))], ".txtar")) {
  const recordings = Object.entries(JSON.parse(readFileSync(recordingOf(path), "utf8")));
  for (const [version, recorded] of recordings.filter(([, steps]) => steps.at(-1).applyErrors)) {
    test(`${path.split("/").at(-1)} on ${version}: the apply fails where the real one did`, async () => {
      let deployed = {};
      for (const [index, { applyErrors = [] }] of recorded.entries()) {
        const input = { files: readCase(path).steps[index].files, version, ...deployed };
        const { state, diagnostics } = await product.apply(input);
        // The cloud has its own words for a name that is taken.
        const expected = applyErrors.map((error) => (/AlreadyExists/.test(error) ? "Object already exists" : error));
        assert.deepEqual(
          diagnostics.filter(({ severity }) => severity === "error").map(({ summary }) => summary),
          expected,
        );
        if (expected.length > 0) assert.equal((await product.check(input)).findings[0].rule, "apply-fails");
        deployed = { state };
      }
    });
  }
}

test("a plan warns of a blank provider only when the change that blanks it is made, and names that", async () => {
  const name = "traps/update-blanks-a-provider";
  const { state } = await product.deploy({ files: filesAt(name, 2) });
  assert.deepEqual((await product.plan({ files: filesAt(name, 2), state })).diagnostics, []);
  const [warning] = (await product.plan({ files: filesAt(name, 3), state })).diagnostics;
  assert.equal(warning.summary, "Provider configuration is unknown");
  assert.match(warning.detail, /refreshes aws_sns_topic\.backups .* aws_ssm_parameter\.region .*`description`/);
  assert.deepEqual((await product.plan({ files: filesAt(name, 3), state, refresh: false })).diagnostics, []);
});

test("a real change to an argument that never settles says so", async () => {
  const files = { "main.tf": sources.get("a cluster in two zones") };
  const state = JSON.parse((await product.apply({ files })).state);
  const { attributes } = state.resources[0].instances[0];
  attributes.availability_zones.push("eu-west-1c");
  const instances = [{ schema_version: 1, attributes }];
  const real = { version: 4, serial: 1, lineage: "real", resources: [{ ...state.resources[0], instances }] };
  const { explanations } = await product.plan({ files, state: JSON.stringify(real) });
  assert.match(explanations[0].chain.at(-1).message, /fewer than three zones.* List three zones/);
});

test("an edit of one's own is not put down to a rival", async () => {
  const files = filesAt("traps/inline-route-evicts-separate-route", 1);
  const { state } = await product.apply({ files });
  const edited = { ...files, "network/main.tf": files["network/main.tf"].replace("0.0.0.0/0", "192.0.2.0/24") };
  const { explanations } = await product.plan({ files: edited, state });
  assert.deepEqual(
    explanations.map(({ chain }) => chain.at(-1).address),
    ["module.network.aws_route_table.public"],
  );
});

test("ignore_changes joins the lifecycle block and the list that are there", async () => {
  const source = sources.get("the newest image");
  for (const [before, after] of [
    ["lifecycle {\n    ignore_changes = [tags]\n  }", "lifecycle {\n    ignore_changes = [tags, ami]\n  }"],
    ["lifecycle {\n    ignore_changes = []\n  }", "lifecycle {\n    ignore_changes = [ami]\n  }"],
    [
      "lifecycle {\n    prevent_destroy = true\n  }",
      "lifecycle {\n    prevent_destroy = true\n    ignore_changes  = [ami]\n  }",
    ],
  ]) {
    const { files } = await product.fix({ files: { "main.tf": source.replace("# more", before) } });
    assert.equal(files["main.tf"], source.replace("# more", after));
  }
  const { files } = await product.fix({ files: { "main.tf": sources.get("an image family").trimEnd() } });
  assert.match(files["main.tf"], /ignore_changes = \[boot_disk\[0\]\.initialize_params\[0\]\.image\]/);
});
