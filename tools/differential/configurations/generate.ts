// Makes one random case. A block refers only to blocks made before it, so no configuration has a cycle.
import { Dice } from "../dice.ts";

/** Text that depends on the step, counted from 0. */
type Staged = (step: number) => string;

/** Something that later blocks of the same module can name. */
interface Item {
  exists: (step: number) => boolean;
  /** Expressions that give a string. */
  values: string[];
  /** What a `depends_on` may say. */
  handles: string[];
  /** Set for a managed resource: what `replace_triggered_by` and `-replace` may say. */
  instance?: string;
}

interface Repetition {
  argument: Staged;
  /** The index of an instance that is always there; absent when there may be none. */
  index?: string;
  /** `count.index` or `each.key`. */
  key?: string;
  /** The values of `attribute` in all instances of `address`, as one string. */
  joined?: (address: string, attribute: string) => string;
}

const NOTHING: Staged = () => "";
const block = (header: string, ...lines: string[]) =>
  `${header} {\n${lines
    .flatMap((line) => (line ? line.trimEnd().split("\n") : []))
    .map((line) => `  ${line}\n`)
    .join("")}}\n`;

class Generator {
  private readonly dice: Dice;
  private readonly steps: number;
  private readonly modern: boolean;
  private readonly files = new Map<string, Staged>();
  /** Addresses for `-target` and for `-replace`. */
  private readonly targets: string[] = [];
  private readonly instances: string[] = [];
  private names = 0;

  constructor(
    private readonly release: string,
    seed: number,
  ) {
    this.dice = new Dice(`${release} ${seed}`);
    this.steps = 3 + this.dice.below(2);
    this.modern = !release.startsWith("0.");
  }

  /** A value for each step, which changes between steps with the given chance. */
  private drifting<T>(chance: number, draw: (step: number) => T): (step: number) => T {
    const values = [draw(0)];
    for (let step = 1; step < this.steps; step++)
      values.push(this.dice.percent(chance) ? draw(step) : (values[step - 1] as T));
    return (step) => values[step] as T;
  }

  private lifetime(): (step: number) => boolean {
    const turn = 1 + this.dice.below(this.steps - 1);
    if (this.dice.percent(12)) return (step) => step >= turn;
    return this.dice.percent(9) ? (step) => step < turn : () => true;
  }

  /** Recent items are likelier, which makes chains. */
  private choose(scope: Item[]): Item {
    return this.dice.pick(this.dice.percent(60) ? scope.slice(-2) : scope);
  }

  private reference(scope: Item[]): Staged {
    const item = this.choose(scope);
    const value = this.dice.pick(item.values);
    return (step) => (item.exists(step) ? value : '"absent"');
  }

  private expression(scope: Item[], key?: string): Staged {
    const [a, b] = [this.reference(scope), this.reference(scope)];
    const literal = this.drifting(35, (step) => `"v${step}"`);
    if (key && this.dice.percent(25))
      return (s) => `(tostring(${key}) == "1" || tostring(${key}) == "b" ? ${a(s)} : ${literal(s)})`;
    return this.dice.pick<Staged>([
      a,
      a,
      a,
      a,
      a,
      literal,
      literal,
      literal,
      () => '"fixed"',
      (s) => `"\${${a(s)}}-\${${b(s)}}"`,
      (s) => `join("-", [${a(s)}, ${literal(s)}])`,
      (s) => `(true ? "fixed" : ${a(s)})`,
    ]);
  }

  private dependsOn(scope: Item[], chance: number): Staged {
    if (!this.dice.percent(chance)) return NOTHING;
    const items = Array.from({ length: this.dice.percent(25) ? 2 : 1 }, () => this.choose(scope));
    const entries = items.map((item) => ({ item, handle: this.dice.pick(item.handles) }));
    return (step) =>
      `depends_on = [${entries.flatMap(({ item, handle }) => (item.exists(step) ? [handle] : [])).join(", ")}]`;
  }

  private repetition(scope: Item[], chance: number): Repetition {
    if (!this.dice.percent(chance)) return { argument: NOTHING, index: "" };
    const derived = this.dice.percent(10) ? this.reference(scope) : undefined;
    if (this.dice.percent(50)) {
      const keys = this.drifting(30, () => this.dice.pick(['"a"', '"a", "b"', '"a", "c"']));
      return {
        argument: (s) =>
          `for_each = ${derived ? `{ for k in [${keys(s)}] : k => ${derived(s)} }` : `toset([${keys(s)}])`}`,
        index: '["a"]',
        key: "each.key",
        joined: (address, attribute) => `join(",", [for one in ${address} : one.${attribute}])`,
      };
    }
    const least = this.dice.percent(30) ? 0 : 1;
    const count = this.drifting(35, () => least + this.dice.below(2));
    return {
      argument: (s) => `count = ${derived && s > 0 ? `${derived(s)} == "never" ? 3 : ` : ""}${count(s)}`,
      ...(least > 0 && { index: "[0]" }),
      key: "count.index",
      joined: (address, attribute) => `join(",", ${address}[*].${attribute})`,
    };
  }

  private item(address: string, { index, joined }: Repetition, attributes: string[]): Item {
    const values = attributes.flatMap((attribute) => [
      ...(index === undefined ? [] : [`${address}${index}.${attribute}`]),
      ...(joined ? [joined(address, attribute)] : []),
    ]);
    return { exists: this.lifetime(), values, handles: index ? [address, address + index] : [address] };
  }

  private condition(scope: Item[], chance: number): Staged {
    if (!this.modern || !this.dice.percent(chance)) return NOTHING;
    const kind = this.dice.pick(["precondition", "postcondition"]);
    const subject = kind === "postcondition" && this.dice.percent(60) ? () => "self.id" : this.reference(scope);
    return (step) => block(kind, `condition = ${subject(step)} != "never"`, 'error_message = "It is never."');
  }

  private resource(scope: Item[], name: string, prefix: string | undefined): [Item, Staged] {
    const { dice } = this;
    const repetition = this.repetition(scope, 30);
    const value = this.expression(scope, repetition.key);
    const argument = this.modern
      ? dice.pick(["triggers", "triggers", "input", "input", "triggers_replace"])
      : "triggers";
    const type = argument === "triggers" ? "null_resource" : "terraform_data";
    const address = `${type}.${name}`;
    const item = this.item(address, repetition, ["id", `${argument}.k`, ...(argument === "input" ? ["output.k"] : [])]);
    if (repetition.index !== undefined) item.instance = address + repetition.index;
    if (prefix !== undefined && item.instance) this.instances.push(prefix + item.instance);

    const dependsOn = this.dependsOn(scope, 25);
    const condition = this.condition(scope, 6);
    const createFirst = dice.percent(12) ? "create_before_destroy = true" : "";
    const ignore = dice.percent(8) ? `ignore_changes = [${argument}]` : "";
    const trigger = this.modern && dice.percent(15) ? scope.findLast((other) => other.instance) : undefined;
    const triggeredBy = trigger && dice.pick([trigger.instance, `${trigger.instance}.id`, trigger.handles[0]]);
    return [
      item,
      (s) => {
        const lifecycle = [
          createFirst,
          ignore,
          trigger?.exists(s) ? `replace_triggered_by = [${triggeredBy}]` : "",
          condition(s),
        ];
        return block(
          `resource "${type}" "${name}"`,
          repetition.argument(s),
          `${argument} = { k = ${value(s)} }`,
          dependsOn(s),
          lifecycle.some(Boolean) ? block("lifecycle", ...lifecycle) : "",
        );
      },
    ];
  }

  private data(scope: Item[], name: string, repeated = 25): [Item, Staged] {
    const repetition = this.repetition(scope, repeated);
    const value = this.expression(scope, repetition.key);
    const dependsOn = this.dependsOn(scope, 45);
    const condition = this.condition(scope, 15);
    return [
      this.item(`data.null_data_source.${name}`, repetition, ['outputs["k"]', 'outputs["k"]', 'inputs["k"]']),
      (s) =>
        block(
          `data "null_data_source" "${name}"`,
          repetition.argument(s),
          `inputs = { k = ${value(s)} }`,
          dependsOn(s),
          condition(s) && block("lifecycle", condition(s)),
        ),
    ];
  }

  private local(scope: Item[], name: string): [Item, Staged] {
    const value = this.expression(scope);
    const item = { exists: () => true, values: [`local.${name}`], handles: [`local.${name}`] };
    return [item, (step) => block("locals", `${name} = ${value(step)}`)];
  }

  private call(scope: Item[], name: string, folder: string, prefix: string | undefined): [Item, Staged] {
    const hasMetaArguments = this.release !== "0.12";
    const repetition = this.repetition(scope, hasMetaArguments ? 40 : 0);
    const [a, b] = [this.expression(scope, repetition.key), this.expression(scope, repetition.key)];
    const dependsOn = this.dependsOn(scope, hasMetaArguments ? 30 : 0);
    const address = `module.${name}`;
    const inner =
      prefix === undefined || repetition.index === undefined ? undefined : `${prefix}${address}${repetition.index}.`;
    this.module(`${folder}${name}/`, inner);
    const item = this.item(address, repetition, ["x", "y"]);
    if (repetition.index !== undefined) item.handles.push(`${address}${repetition.index}.x`);
    return [
      item,
      (s) =>
        block(
          `module "${name}"`,
          `source = "./${name}"`,
          repetition.argument(s),
          `a = ${a(s)}`,
          `b = ${b(s)}`,
          dependsOn(s),
        ),
    ];
  }

  private check(scope: Item[], name: string): Staged {
    const [, source] = this.data(scope, name, 0);
    const assertion = block(
      "assert",
      `condition = data.null_data_source.${name}.id != "never"`,
      'error_message = "It is never."',
    );
    // A data source in a check block may have no lifecycle block.
    return (step) => (source(step).includes("lifecycle") ? "" : block(`check "${name}"`, source(step), assertion));
  }

  /** `prefix` is the address of one instance of the module with a dot, if one is sure to exist. */
  private module(folder: string, prefix: string | undefined): void {
    const depth = folder.split("/").length - 1;
    const scope: Item[] = ["var.a", "var.b"].map((name) => ({ exists: () => true, values: [name], handles: [name] }));
    const blocks: Staged[] = [() => 'variable "a" {}\nvariable "b" {}\n'];
    for (let left = depth === 0 ? 4 + this.dice.below(4) : 2 + this.dice.below(3); left > 0; left--) {
      const number = ++this.names;
      const roll = this.dice.below(100);
      const [item, text] =
        roll < 22 - 11 * depth
          ? this.call(scope, `m${number}`, folder, prefix)
          : roll < 32 && roll >= 22
            ? this.local(scope, `l${number}`)
            : roll % 2 === 0 || (scope.length === 2 && depth === 0)
              ? this.resource(scope, `r${number}`, prefix)
              : this.data(scope, `d${number}`);
      const [handle] = item.handles;
      if (prefix !== undefined && !handle?.startsWith("local.")) this.targets.push(prefix + handle);
      scope.push(item);
      blocks.push((step) => (item.exists(step) ? text(step) : ""));
    }
    if (this.modern && depth === 0 && this.dice.percent(8)) blocks.push(this.check(scope, `c${++this.names}`));
    for (const name of depth === 0 ? ["x"] : ["x", "y"]) {
      const [value, dependsOn] = [this.expression(scope), this.dependsOn(scope, 25)];
      blocks.push((step) => block(`output "${name}"`, `value = ${value(step)}`, dependsOn(step)));
    }
    this.files.set(`${folder}main.tf`, (step) => blocks.map((text) => text(step)).join(""));
  }

  private flags(): string {
    const roll = this.dice.below(100);
    if (roll < 8) return `-target=${this.dice.pick(this.targets)}\n`;
    if (roll < 16 && this.modern && this.instances.length > 0) return `-replace=${this.dice.pick(this.instances)}\n`;
    if (roll >= 96) return "-destroy\n";
    return roll >= 90 ? "-refresh=false\n" : "";
  }

  generate(): string {
    this.module("", "");
    const [a, b] = [this.drifting(40, (step) => `a${step}`), this.drifting(20, (step) => `b${step}`)];
    this.files.set("terraform.tfvars", (step) => `a = "${a(step)}"\nb = "${b(step)}"\n`);
    let text = `versions: ${this.release}\n`;
    for (let step = 0; step < this.steps; step++) {
      const flags = step > 0 ? this.flags() : "";
      // A step needs a section even when it changes nothing.
      text += `-- ${step + 1}/ARGS --\n${flags}`;
      for (const [path, content] of this.files) {
        if (step === 0 || content(step) !== content(step - 1)) text += `-- ${step + 1}/${path} --\n${content(step)}`;
      }
    }
    return text;
  }
}

/** The text of a conformance case for a release, named as in a case's `versions` line. */
export const generateCase = (release: string, seed: number): string => new Generator(release, seed).generate();
