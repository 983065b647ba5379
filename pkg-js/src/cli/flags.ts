/** Every flag, and reading a command line in Terraform's habits: one dash or two, and `-flag=false`. */
import { parseArgs } from "node:util";
import { resolve } from "pathe";
import { split } from "shlex";
import { InputError } from "../folder/tree.ts";
import { didYouMean } from "../library/suggest.ts";

export interface Flag {
  /** What its value is called in the help. A flag without one is a switch. */
  value?: string;
  choices?: string[];
  help: string;
}

export const FLAGS = {
  chdir: { value: "DIR", help: "Switch to this folder first" },
  json: { help: "Print JSON" },
  "no-color": { help: "Print no colour, as when NO_COLOR is set" },
  help: { help: "Show this help" },

  var: { value: "NAME=VALUE", help: "Set a variable (repeatable); TF_VAR_NAME works too" },
  "var-file": { value: "FILE", help: "Read variables from a file (repeatable)" },
  "missing-variables": {
    value: "HOW",
    choices: ["error", "stand-in"],
    help: "What a required variable with no value is: error or stand-in",
  },
  release: { value: "VERSION", help: "Simulate this release, such as 0.12.31, 1.5 or opentofu-1.11" },
  environment: { value: "NAME", help: "Use this environment's variables files, workspace and pins" },
  workspace: { value: "NAME", help: "Use this workspace; TF_WORKSPACE works too" },
  pins: { value: "FILE", help: "What reads give: JSON by address, or a .tftest.hcl or .tfmock.hcl (repeatable)" },
  "provider-schemas": { value: "FILE", help: "The output of terraform providers schema -json" },
  allow: { value: "DIR", help: "Let the configuration read this folder too (repeatable)" },
  "allow-env": { value: "NAME", help: "Let Terragrunt's get_env read this environment variable (repeatable)" },
  fetch: { help: "Download the registry and git modules that your cache lacks" },

  state: { value: "FILE", help: "Start from this state, or from standard input with -state=-" },
  base: { value: "REV", help: "Start from a simulated deployment of this git revision" },
  target: { value: "ADDRESS", help: "Plan only this and what it depends on (repeatable)" },
  replace: { value: "ADDRESS", help: "Replace this instance (repeatable)" },
  destroy: { help: "Plan to destroy everything" },
  refresh: { help: "With -refresh=false, skip the refresh" },

  "detailed-exitcode": { help: "Exit with 2 if there are changes" },
  "state-out": { value: "FILE", help: "Write the simulated state here, and continue from it if it exists" },
  format: { value: "FORMAT", help: "What to print" },
  "fail-on": { value: "LEVEL", help: "The least finding that fails: error, warning (default), note or never" },
  recursive: { help: "Take every root module below, in each of its environments" },
  threads: { value: "N", help: "Work on this many roots at once (default: one for each core)" },
  rule: { value: "RULE", help: "Only the findings of this rule (repeatable, or with commas)" },
  "skip-rule": { value: "RULE", help: "Leave out the findings of this rule (repeatable, or with commas)" },
  notes: { help: "Include notes, which are otherwise only counted" },
  finding: { value: "FILE:LINE", help: "Only the finding that points at this line" },
  generated: { help: "Also edit files that are marked as generated" },
  write: { help: "Change the files instead of printing a diff" },
  "give-up-ordering": { help: "Also make the fixes that give up an ordering between resources" },
  releases: { value: "A,B", help: "The releases to compare (default: those where read timing changed)" },
  applied: { help: "Apply the configuration first, and compare the plan after that" },
  module: { value: "ADDRESS", help: "Evaluate inside this module instance" },
  "provider-version": { value: "VERSION", help: "Use the pack nearest to this version (default: the newest)" },
  all: { help: "List the attributes that cannot be set, too" },
  port: { value: "PORT", help: "Listen on this port (default: a free one)" },
  "no-open": { help: "Print the address without opening a browser" },
  stdio: { help: "Speak on standard input and output, which is the only way" },
  // Some editors pass this to every language server.
  clientProcessId: { value: "ID", help: "" },

  // Scripts written for Terraform pass these, and they change nothing here.
  input: { help: "" },
  lock: { help: "" },
  "lock-timeout": { value: "DURATION", help: "" },
  parallelism: { value: "N", help: "" },
  "compact-warnings": { help: "" },
  "consolidate-warnings": { help: "" },
  "consolidate-errors": { help: "" },
  concise: { help: "" },
  deprecation: { value: "WHICH", help: "" },
  out: { value: "FILE", help: "" },
  backup: { value: "FILE", help: "" },
  "auto-approve": { help: "" },
} satisfies Record<string, Flag>;

export type FlagName = keyof typeof FLAGS;

export const COMMON_FLAGS: FlagName[] = ["chdir", "json", "no-color", "help"];
export const CONFIGURATION_FLAGS: FlagName[] = [
  "var",
  "var-file",
  "missing-variables",
  "release",
  "environment",
  "workspace",
  "pins",
  "provider-schemas",
  "allow",
  "allow-env",
  "fetch",
];
export const PLANNING_FLAGS: FlagName[] = [
  ...CONFIGURATION_FLAGS,
  "state",
  "base",
  "target",
  "replace",
  "destroy",
  "refresh",
  "input",
  "lock",
  "lock-timeout",
  "parallelism",
  "compact-warnings",
  "consolidate-warnings",
  "consolidate-errors",
  "concise",
  "deprecation",
];

interface GivenFlag {
  name: FlagName;
  value: string | undefined;
  /** The environment variable that gave it, if the command line did not. */
  variable?: string;
}

/** Terraform runs in the root module's folder, so a path in one of its environment variables starts there. */
export const pathIn = ({ value = "", variable }: GivenFlag, root: string): string =>
  variable ? resolve(root, value) : value;

export class Arguments {
  readonly positionals: string[] = [];
  /** In the order given, which decides between `-var` and `-var-file`. */
  readonly flags: GivenFlag[] = [];

  constructor(words: string[]) {
    const takesValue = (flag: Flag) => ({ type: flag.value ? ("string" as const) : ("boolean" as const) });
    const options = Object.fromEntries(Object.entries(FLAGS).map(([name, flag]) => [name, takesValue(flag)]));
    const { tokens } = parseArgs({ args: withTwoDashes(words), options, strict: false, tokens: true });
    for (const token of tokens) {
      if (token.kind === "positional") this.positionals.push(token.value);
      if (token.kind !== "option") continue;
      const name = (token.name === "h" ? "help" : token.name) as FlagName;
      const forgotten = !token.inlineValue && token.value?.startsWith("--");
      this.flags.push({ name, value: forgotten ? undefined : token.value });
    }
  }

  /** Puts the flags of `TF_CLI_ARGS` and `TF_CLI_ARGS_command` first, where those of the command line win over them. */
  addTerraformFlags(command: string, wanted: (name: FlagName) => boolean): void {
    for (const variable of ["TF_CLI_ARGS", `TF_CLI_ARGS_${command}`]) {
      const given = new Arguments(wordsOf(variable)).flags.filter(({ name }) => wanted(name));
      this.flags.unshift(...given.map((flag) => ({ ...flag, variable })));
    }
  }

  /** Refuses the flags that the command does not take, and values that make no sense. */
  allowOnly(names: FlagName[], command: string): void {
    for (const { name, value, variable } of this.flags) {
      if (!names.includes(name)) {
        const hint = didYouMean(
          `-${name}`,
          names.map((each) => `-${each}`),
        );
        const from = variable ? `, which ${variable} gives` : "";
        throw new InputError(`${command} has no flag -${name}${from}.${hint} See "knownafter ${command} -help".`);
      }
      const flag: Flag = FLAGS[name];
      if (flag.value && !value) throw new InputError(`-${name} needs a value: -${name}=${flag.value}`);
      const choices = flag.value ? flag.choices : ["true", "false"];
      if (choices && value !== undefined) requireChoice(name, value, choices);
    }
  }

  all(name: FlagName): string[] {
    return this.flags.filter((flag) => flag.name === name).map((flag) => flag.value ?? "true");
  }

  paths(name: FlagName, root: string): string[] {
    return this.flags.filter((flag) => flag.name === name).map((flag) => pathIn(flag, root));
  }

  value(name: FlagName): string | undefined {
    return this.all(name).at(-1);
  }

  has(name: FlagName): boolean {
    return this.value(name) === "true";
  }

  count(name: FlagName): number | undefined {
    const value = this.value(name);
    if (value !== undefined && !/^[1-9]\d{0,2}$/.test(value))
      throw new InputError(`-${name} cannot be "${value}". It takes a whole number from 1 to 999.`);
    return value === undefined ? undefined : Number(value);
  }

  /** The entry of `formats` that `-format` or `-json` names; the first by default. */
  format<T>(formats: Record<string, T>): T {
    const names = Object.keys(formats);
    const name = this.value("format") ?? (this.has("json") ? "json" : (names[0] as string));
    requireChoice("format", name, names);
    return formats[name] as T;
  }
}

function wordsOf(variable: string): string[] {
  try {
    return split(process.env[variable] ?? "");
  } catch {
    throw new InputError(`${variable} has a quote that is not closed.`);
  }
}

export function requireChoice(flag: string, value: string, choices: string[]): void {
  if (!choices.includes(value)) throw new InputError(`-${flag} cannot be "${value}". It takes ${choices.join(", ")}.`);
}

function withTwoDashes(words: string[]): string[] {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  return words.map((word, at) => (at < end && /^-[a-z]/i.test(word) ? `-${word}` : word));
}
