// Inputs that are large or deep, but within every limit.
import { call, holder, longString, main, modules, nest, output, series, times } from "./build.mjs";

const LONG = 50_000;
const TEXT = (name, value, more = "") => `data "template_file" "${name}" {\n template = ${value}\n ${more}\n}\n`;
const PASS = 'variable "a" {}\noutput "a" { value = var.a }';
const deepValue = (step) => (depth) => main(series(depth, '"a"', step) + holder("a", `local.v${depth}`));
const deepExpression = (open, inner, close) => (depth) => output(nest(depth, open, inner, close));

/** These take a second or two each. */
export const LONG_CHAINS = {
  "50,000 locals": () =>
    main(holder("a", "1") + series(LONG, "terraform_data.a.id", "X") + TEXT("a", `local.v${LONG}`)),
  "50,000 resources": () =>
    main(holder("a0", "1") + times(LONG, (at) => holder(`a${at + 1}`, `terraform_data.a${at}.output`))),
  "50,000 module outputs": () => ({
    files: {
      "main.tf":
        holder("a", "1") +
        times(5000, (at) =>
          call(
            `m${at}`,
            "./m",
            times(
              10,
              (n) => `a${n} = ${n ? `module.m${at}.a${n - 1}` : at ? `module.m${at - 1}.a9` : "terraform_data.a.id"}`,
            ),
          ),
        ) +
        TEXT("a", "module.m4999.a9"),
      "m/main.tf": times(10, (n) => PASS.replaceAll('"a"', `"a${n}"`).replace("var.a", `var.a${n}`)),
    },
  }),
  "100,000 instances": () => main(holder("a", "count.index", "count = 100000")),
};

/** Some take a depth. */
export const DEEP_SHAPES = {
  "reads that wait for one another": () =>
    main(
      holder("a", "1") +
        TEXT("a0", "terraform_data.a.id") +
        times(5000, (at) => TEXT(`a${at + 1}`, `data.template_file.a${at}.rendered`)),
    ),
  "a chain of depends_on": () =>
    main(
      holder("a0", "1") +
        times(5000, (at) => holder(`a${at + 1}`, "1", `depends_on = [terraform_data.a${at}]`)) +
        TEXT("a", '"a"', "depends_on = [terraform_data.a5000]"),
    ),
  "a chain of moves": () =>
    main(
      holder("a5000", "1") +
        times(5000, (at) => `moved {\n from = terraform_data.a${at}\n to = terraform_data.a${at + 1}\n}`),
    ),
  "unknowns that join at every step": () =>
    main(
      holder("a", "1") +
        holder("b", "1") +
        series(5000, "terraform_data.a.id", "coalesce(X, X, terraform_data.b.id)") +
        TEXT("a", "local.v5000"),
    ),
  "nested modules": () => modules(60, (next) => call("m", next), holder("a", "1")),
  "nested tuples": deepValue("[X]"),
  "nested objects": deepValue("{ a = X }"),
  "nested sets": deepValue("toset([X])"),
  "nested maps": deepValue("tomap({ a = X })"),
  "JSON in a string, deeply": (depth) =>
    main(
      series(depth, '"a"', "[X]") +
        series(depth, `jsonencode(local.v${depth})`, "[X]", "w") +
        holder("a", `local.w${depth}`),
    ),
  "deep YAML": (depth) => main(series(depth, '"a"', "[X]") + holder("a", `yamldecode(yamlencode(local.v${depth}))`)),
  "a deep type": (depth) =>
    main(
      `variable "a" {\n type = ${nest(depth, "list(", "string", ")")}\n default = ${nest(depth, "[", "1", "]")}\n}\n${holder("a", "var.a")}`,
    ),
  "a deep conditional": (depth) =>
    main(
      series(depth, '"a"', "[X]") +
        series(depth, "1", "[X]", "w") +
        holder("a", `true ? local.w${depth} : local.v${depth}`),
    ),
  brackets: deepExpression("[", "1", "]"),
  calls: deepExpression("abs(", "1", ")"),
  fallbacks: deepExpression("try(", "1", ")"),
  loops: deepExpression("[for i in [1] : ", "i", "]"),
  interpolations: (depth) => output(nest(depth / 2, '"a${', "1", '}"')),
  sums: deepExpression("1 + ", "1", ""),
  conditionals: deepExpression("false ? 1 : ", "1", ""),
  "a long run of attributes": () => output(`try({}${".a".repeat(100_000)}, 1)`),
  "nested blocks": () =>
    main(
      `resource "other_thing" "a" {\n${nest(15, 'dynamic "a" {\nfor_each = [1]\ncontent {\n', "b = 1\n", "}\n}\n")}}`,
    ),
  "a megabyte of text": () => main(longString(20) + holder("a", "local.s20")),
  "one very long line": () => ({
    files: {
      "main.tf.json": `{"resource":{"terraform_data":{${times(20_000, (at) => `"a${at}":{"input":"é"}`, ",")}}}}`,
    },
  }),
};
