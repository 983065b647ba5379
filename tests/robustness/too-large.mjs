// Inputs past a limit. Each row has words of the limit that must be named, and a function that makes the input.
import { call, holder, longString, main, modules, nest, output, series, stateOf, times } from "./build.mjs";

const INSTANCES = "resource and module instances";
const BRACKETS = "levels of brackets and operators";
const DEPTH = "levels of nesting in one value";
const SIZE = "elements in one value";
const STRING = "bytes in one string";
const DIGITS = "digits in one number";
const WORK = "steps of evaluation";
const PLANNED = "in one plan";
const RANDOM = "in one random result";

const DEEP = 100_000;
const growing = (count, first, step) => () => main(series(count, first, step) + holder("a", `local.v${count}`));
const decoding = (name, text) => () => output(`${name}(file("text"))`, { files: { text } });
const inEach = (count, prelude, value) => () => main(prelude + holder("a", value, `count = ${count}`));
const resource = (type, body) => () => main(`resource "${type}" "a" {\n${body}\n}`);
const LOOPS = "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : a + b + c][0]][0]]";
const inLoops = (value) => `length([for a in range(1000) : [for b in range(100) : ${value}]])`;
const ALIASES = `a0: &a0 [x, x]\n${times(60, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`)}`;

export const TOO_LARGE = {
  "a count in the billions": [INSTANCES, inEach(5e9, "", "1")],
  "a module count in the billions": [INSTANCES, () => modules(1, (next) => call("m", next, "count = 5000000000"))],
  "module counts that multiply": [INSTANCES, () => modules(4, (next) => call("m", next, "count = 1000"))],
  "small module counts that multiply": [
    `${INSTANCES}|${PLANNED}`,
    () => modules(40, (next) => call("m", next, "count = 2")),
  ],
  "a count inside a counted module": [
    INSTANCES,
    () => modules(1, (next) => call("m", next, "count = 1000"), holder("a", "1", "count = 1000")),
  ],
  "many blocks that are each near the limit": [
    INSTANCES,
    () => main(times(200, (at) => holder(`a${at}`, "1", "count = 130000"))),
  ],
  "many locals in many modules": [
    "in all module instances",
    () => modules(1, (next) => call("m", next, "count = 100000"), series(5000, "1", "X")),
  ],
  "module calls that multiply": [
    "module calls in the whole tree",
    () => modules(40, (next) => call("a", next) + call("b", next)),
  ],
  "a large module called many times": [
    "in the whole tree",
    () => modules(12, (next) => call("a", next) + call("b", next), series(20_000, "1", "X")),
  ],
  "a module that calls itself": ["calls itself", () => main(call("m", "./"))],
  "nested modules": ["levels of module calls", () => modules(1000, (next) => call("m", next))],

  "a move through nested modules": [
    "levels of module calls",
    () => main(`moved {\n from = a.b\n to = ${"module.a.".repeat(DEEP)}a.b\n}`),
  ],

  "a large set of sets, made anew in each module instance": [
    WORK,
    () => ({
      files: {
        "main.tf":
          'locals { sets = [for a in range(300) : [for b in range(300) : "${a}-${b}"]] }\n' +
          call("m", "./m", "count = 20000\nsets = [local.sets, [[count.index]]]"),
        "m/main.tf": 'variable "sets" { type = set(set(set(string))) }',
      },
    }),
  ],
  "fractions printed in a loop": [WORK, inEach(200, "", inLoops("tostring((a + b + count.index) / 7)"))],
  "tiny numbers read in a loop": [WORK, inEach(200, "", inLoops('tonumber("${a + b + count.index}e-3000")'))],
  "tables read in a loop": [WORK, inEach(200, "", inLoops('csvdecode("a\\n${a + b + count.index}")'))],
  "a string that doubles": [STRING, growing(50, '"a"', '"${X}${X}"')],
  "a string that doubles in a function": [STRING, growing(50, '"a"', 'join("", [X, X])')],
  "a string that grows by escaping": [STRING, growing(50, '"\\""', "jsonencode(X)")],
  "a string that squares": [STRING, growing(10, '"aa"', 'replace(X, "a", X)')],
  "a tuple that doubles": [SIZE, growing(50, "1", "[X, X]")],
  "an object that doubles": [SIZE, growing(50, "1", "{ a = X, b = X }")],
  "a list that doubles": [SIZE, growing(50, "[1]", "concat(X, X)")],
  "keys that double": [
    SIZE,
    () => main(longString(22) + series(18, "{ (local.s22) = 1 }", "[X, X]") + holder("a", "local.v18")),
  ],
  "a tree that doubles through resources": [
    `${SIZE}|${PLANNED}`,
    () => main(holder("a0", "1") + times(50, (at) => holder(`a${at + 1}`, `terraform_data.a${at}`))),
  ],
  "a tree that doubles through module outputs": [
    SIZE,
    () =>
      modules(50, (next) => `${call("m", next)}output "a" { value = module.m }\noutput "b" { value = module.m }`, ""),
  ],
  "a value that nests": [DEPTH, growing(5000, "1", "[X]")],
  "a value that nests through resources": [
    DEPTH,
    () => main(holder("a0", "1") + times(2000, (at) => holder(`a${at + 1}`, `{ a = terraform_data.a${at}.input }`))),
  ],
  "defaults that multiply": [
    "in the whole tree",
    () =>
      main(
        `variable "a" {\n type = ${nest(40, "list(object({ a = optional(", "list(any)", ", [{}, {}]) }))")}\n default = [{}]\n}`,
      ),
  ],
  "many sensitive parts, deep down": [
    PLANNED,
    inEach(1, series(16, "sensitive(1)", "[X, X]") + series(200, "local.v16", "{ a = X }", "w"), "local.w200"),
  ],
  "a long string in many instances": [PLANNED, inEach(10_000, longString(20), "local.s20")],
  "a large tree in many instances": [PLANNED, inEach(1000, series(17, "1", "[X, X]"), "local.v17")],
  "a deep tree in one instance": [
    PLANNED,
    inEach(1, series(20, "1", "[X, X]") + series(200, "local.v20", "[X]", "w"), "local.w200"),
  ],
  "many lines, deeply indented": [
    PLANNED,
    inEach(1, longString(22, "\\n") + series(200, "local.s22", "[X]"), "local.v200"),
  ],
  "a long string in many outputs": [
    PLANNED,
    () => main(longString(20) + times(5000, (at) => `output "o${at}" { value = local.s20 }`)),
  ],
  "a long key in many addresses": [
    PLANNED,
    () => {
      const { files } = modules(
        1,
        (next) => call("m", next, "for_each = toset([local.s20])"),
        holder("a", "1", "count = 10000"),
      );
      return { files: { ...files, "key.tf": longString(20) } };
    },
  ],
  "a long key in many module addresses": [
    PLANNED,
    () => ({
      files: {
        "main.tf": longString(20) + call("m", "./a", "for_each = toset([local.s20])"),
        "a/main.tf": call("m", "../b", "count = 10000"),
        "b/main.tf": "",
      },
    }),
  ],
  "a long name in many addresses": [PLANNED, () => main(holder("a".repeat(1e6), "1", "count = 10000"))],
  "a long message in many instances": [
    `${PLANNED}|${WORK}`,
    () =>
      modules(
        1,
        (next) => longString(20) + call("m", next, "count = 10000\n text = local.s20"),
        'variable "text" {}\ncheck "a" {\n assert {\n condition = var.text == ""\n error_message = var.text\n}\n}',
      ),
  ],
  "a file hashed in many instances": [
    `${PLANNED}|${WORK}`,
    () =>
      main(
        'resource "local_file" "a" {\n count = 10000\n filename = "a${count.index}"\n source = "text"\n}\ndata "local_file" "a" {\n count = 10000\n filename = "text"\n}',
        {
          files: { text: "a".repeat(1 << 20) },
        },
      ),
  ],

  "a huge exponent": [DIGITS, () => output("1e999999999")],
  "a huge negative exponent": [DIGITS, () => output("1e-99999999")],
  "a huge exponent in a string": [DIGITS, () => output('tonumber("1e99999999")')],
  "a huge exponent in JSON": [DIGITS, decoding("jsondecode", "1e99999999")],
  "a huge exponent in YAML": [DIGITS, decoding("yamldecode", "1e99999999")],
  "a number that squares": [DIGITS, growing(50, "7", "X * X")],
  "a number with a million digits": [DIGITS, () => output("7".repeat(1e6))],

  "nested parentheses": [BRACKETS, () => output(nest(DEEP, "(", "1", ")"))],
  "nested tuples": [BRACKETS, () => output(nest(DEEP, "[", "1", "]"))],
  "nested objects": [BRACKETS, () => output(nest(DEEP, "{a=", "1", "}"))],
  "nested calls": [BRACKETS, () => output(nest(DEEP, "abs(", "1", ")"))],
  "nested interpolations": [BRACKETS, () => output(nest(DEEP, '"${', "1", '}"'))],
  "nested directives": [BRACKETS, () => output(`"${nest(DEEP, "%{if true}", "a", "%{endif}")}"`)],
  "nested conditionals": [BRACKETS, () => output(`${"true ? 1 : ".repeat(DEEP)}1`)],
  "a run of negations": [BRACKETS, () => output(`${"!".repeat(DEEP)}true`)],
  "a run of sums": [BRACKETS, () => output(`${"1 + ".repeat(DEEP)}1`)],
  "a run of splats": [BRACKETS, () => output(`[]${"[*]".repeat(DEEP)}`)],
  "nested types": [BRACKETS, () => main(`variable "a" { type = ${nest(DEEP, "list(", "string", ")")} }`)],
  "nested blocks": ["levels of nested blocks", () => main(nest(DEEP, "a {\n", "", "}\n"))],
  "nested JSON syntax": [BRACKETS, () => ({ files: { "main.tf.json": nest(DEEP, '{"a":', "1", "}") } })],
  "a nested variables file": [
    BRACKETS,
    () => main('variable "a" {}', { files: { "terraform.tfvars": `a = ${nest(DEEP, "[", "", "]")}` } }),
  ],
  "a nested variable": [
    DEPTH,
    () => main('variable "a" {}', { variables: { a: JSON.parse(nest(1000, "[", "", "]")) } }),
  ],
  "nested JSON": [DEPTH, decoding("jsondecode", nest(DEEP, "[", "", "]"))],
  "nested YAML": [DEPTH, decoding("yamldecode", nest(DEEP, "[", "", "]"))],
  "nested YAML blocks": [DEPTH, decoding("yamldecode", `${"- ".repeat(DEEP)}a`)],
  "YAML aliases that multiply": [SIZE, decoding("yamldecode", ALIASES)],
  "a template that includes itself": [
    "templates inside one another",
    () => output('templatefile("text", {})', { version: "opentofu", files: { text: '${templatefile("text", {})}' } }),
  ],
  "deep templates inside one another": [
    "levels of expressions and templates",
    () =>
      output('templatefile("text", {})', {
        version: "opentofu",
        files: { text: `\${${nest(120, "lower(", 'templatefile("text", {})', ")")}}` },
      }),
  ],
  "dynamic blocks that multiply": [
    `${WORK}|${SIZE}`,
    resource("other_thing", nest(12, 'dynamic "a" {\nfor_each = range(100)\ncontent {\n', "b = a.key\n", "}\n}\n")),
  ],

  "loops that multiply": [WORK, () => output(LOOPS)],
  "loops of errors": [WORK, () => output(LOOPS.replace("a + b + c", "try({}[a + b + c], 1)"))],
  "template loops that multiply": [
    `${WORK}|${STRING}`,
    () => output(`"${nest(5, "%{for i in range(1000)}", "${i}", "%{endfor}")}"`),
  ],
  "a huge range": ["1024", () => output("range(5000000000)")],
  "a huge setproduct": [SIZE, () => output(`setproduct(${times(8, () => "range(1000)", ",")})`)],
  "a huge format width": [STRING, () => output('format("%999999999999s", "a")')],
  "a huge format precision": [`${STRING}|${DIGITS}`, () => output('format("%.999999999f", 1)')],
  "a huge indent": [STRING, () => output('indent(999999999, "a\\nb")')],
  "a huge pattern": ["parts in one regular expression", () => output(`regex("${"(a{1000})".repeat(1000)}", "a")`)],
  "a quadratic search": [WORK, () => main(longString(17) + holder("a", 'length(regexall("a*b|a", local.s17))'))],
  "a quadratic replacement": [WORK, () => main(longString(17) + holder("a", 'replace(local.s17, "/a*b|a/", "")'))],
  "a long random string": [RANDOM, resource("random_string", "length = 5000000000"), "apply"],
  "a long random id": [RANDOM, resource("random_id", "byte_length = 2000000000"), "apply"],
  "many long random ids": [WORK, resource("random_id", "count = 100\nbyte_length = 65536"), "apply"],
  "a long imported id": [
    WORK,
    () =>
      main(
        `${longString(23)}import {\nto = random_id.a\nid = local.s23\n}\nresource "random_id" "a" { byte_length = 1 }`,
      ),
  ],
  "a long random pet": [RANDOM, resource("random_pet", "length = 2000000000"), "apply"],
  "a long random shuffle": [RANDOM, resource("random_shuffle", 'input = ["a"]\nresult_count = 2000000000'), "apply"],

  "a huge file": ["bytes in one configuration file", () => main("#".repeat(33 << 20))],
  "a state with too many instances": [
    INSTANCES,
    () => main("", { state: stateOf(times(250_001, (at) => `{"index_key":${at}}`, ",")) }),
  ],
  "a nested state": [
    DEPTH,
    () =>
      main("", {
        state: stateOf(`{"attributes":{"id":"a","input":{"value":${nest(DEEP, "[", "", "]")},"type":"dynamic"}}}`),
      }),
  ],
  "a state that is both wide and deep": [
    PLANNED,
    () => main("", { state: stateOf("", `"a":{"value":${nest(240, "[", `${"1,".repeat(300_000)}1`, "]")}}`) }),
  ],
  "a huge exponent in a state": [
    DIGITS,
    () => main("", { state: stateOf("", '"a":{"value":1e99999999,"type":"number"}') }),
  ],
};

const realPlan = (changes, more = "") =>
  `{"format_version":"1.2","terraform_version":"1.15.5","applyable":true,${more}"resource_changes":[${changes}]}`;
const creation = (after, more = "") =>
  `{"mode":"managed","type":"terraform_data","name":"a",${more}"change":{"actions":["create"],"after":{"input":${after}}}}`;

/** The same for `explain`. */
export const TOO_LARGE_PLANS = {
  "a nested value": [DEPTH, () => ({ plan: realPlan(creation(nest(DEEP, "[", "", "]"))) })],
  "a huge exponent": [DIGITS, () => ({ plan: realPlan(creation("1e99999999")) })],
  "a value that is both wide and deep": [
    PLANNED,
    () => ({ plan: realPlan(creation(nest(240, "[", `${"1,".repeat(300_000)}1`, "]"))) }),
  ],
  "nested modules": [
    "Invalid plan file",
    () => ({ plan: realPlan(creation("1", `"module_address":"${"module.a.".repeat(DEEP)}module.a",`)) }),
  ],
  "files with loops that multiply": [
    WORK,
    () => ({
      ...main(holder("a", LOOPS)),
      plan: realPlan(
        creation("1"),
        '"configuration":{"root_module":{"resources":[{"address":"terraform_data.a","mode":"managed","type":"terraform_data","name":"a","expressions":{"input":{}}}]}},',
      ),
    }),
  ],
};
