// Rearranges a module, in the text format that wasm-opt prints, so that it compresses better.
// No instruction changes: gzip only finds more repeats among the 32 kB that it can look back on.

/** About how many instructions fit in gzip's window. */
const WINDOW = 13_000;
/** How many instructions in a row count as a repeat. */
const RUN = 3;
/** Calls to the first 128 functions, the imported ones among them, take one byte less. */
const MOST_CALLED = 70;
/** Past the parameters of nearly every function. */
const FRAME_LOCAL = 16;

export function arranged(functions: string[]): string[] {
  return similarTogether(functions.map(withFixedFrameLocal));
}

/** Gives the address of the stack frame, which a third of all instructions work with, one number in every function. */
function withFixedFrameLocal(text: string): string {
  const frame = text.match(/\(global\.set \S+\s+\(local\.tee (\S+)\s+\(i32\.\w+\s+\(global\.get /)?.[1];
  const parameters = text.slice(0, text.indexOf("\n")).split("(param ").length - 1;
  const locals = [...text.matchAll(/^ {2}\(local (\S+) (.+)\)\n/gm)];
  const words = locals.filter(([, name, type]) => type === "i32" && name !== frame).map(([, name]) => name);
  const others = locals.filter(([, , type]) => type !== "i32").map(([line]) => line);
  const [first] = locals;
  if (!first || parameters > FRAME_LOCAL || !locals.some(([, name]) => name === frame)) return text;
  while (parameters + words.length < FRAME_LOCAL) words.push(`$unused${words.length}`);
  words.splice(FRAME_LOCAL - parameters, 0, frame);
  const end = first.index + locals.reduce((length, [line]) => length + line.length, 0);
  const declarations = [...words.map((name) => `  (local ${name} i32)\n`), ...others];
  return text.slice(0, first.index) + declarations.join("") + text.slice(end);
}

interface Entry {
  text: string;
  instructions: number;
  runs: Run[];
  /** How much of it the window holds already. */
  likeness: number;
}

/** A run of instructions, with the functions that have it and how many of those are in the window. */
interface Run {
  users: Entry[];
  inWindow: number;
}

/** After the most called functions, takes next whichever is most like the ones just before it. */
function similarTogether(functions: string[]): string[] {
  const waiting = new Set(withRuns(functions));
  const order: Entry[] = [];
  let [oldest, filled] = [0, 0];
  const count = (entry: Entry, change: number) => {
    filled += change * entry.instructions;
    for (const run of entry.runs) {
      const isNews = run.inWindow === 0 || run.inWindow + change === 0;
      run.inWindow += change;
      // A rare run says more than a common one.
      const weight = change / Math.sqrt(run.users.length);
      if (isNews) for (const user of run.users) user.likeness += weight / (user.runs.length + 30);
    }
  };
  const place = (entry: Entry) => {
    waiting.delete(entry);
    order.push(entry);
    count(entry, 1);
    while (filled > WINDOW && oldest < order.length - 1) count(order[oldest++] as Entry, -1);
  };
  for (const entry of mostCalled([...waiting])) place(entry);
  while (waiting.size > 0) place([...waiting].reduce((best, entry) => (entry.likeness > best.likeness ? entry : best)));
  return order.map(({ text }) => text);
}

function withRuns(functions: string[]): Entry[] {
  const all = new Map<string, Run>();
  return functions.map((text) => {
    const numbers = new Map([...text.matchAll(/\((?:param|local) (\S+) /g)].map(([, name], at) => [name, at]));
    const lines = text
      .replace(/(?<=\(local\.\w+ )[^\s)]+/g, (name) => `${numbers.get(name)}`)
      .replace(/ \$(?:label|block)[^\s)]*/g, "")
      .match(/\((?!func|param|result|local )[^()\n]+/g);
    const entry: Entry = { text, instructions: lines?.length ?? 0, runs: [], likeness: 0 };
    for (let end = RUN; lines && end <= lines.length; end++) {
      const key = lines.slice(end - RUN, end).join("");
      const run = all.get(key) ?? { users: [], inWindow: 0 };
      if (run.users.at(-1) === entry) continue;
      all.set(key, run);
      run.users.push(entry);
      entry.runs.push(run);
    }
    return entry;
  });
}

function mostCalled(entries: Entry[]): Entry[] {
  const calls = new Map<string | undefined, number>();
  for (const { text } of entries) {
    for (const [, name] of text.matchAll(/\(call ([^\s)]+)/g)) calls.set(name, 1 + (calls.get(name) ?? 0));
  }
  const callsTo = ({ text }: Entry) => calls.get(text.match(/\(func (\S+)/)?.[1]) ?? 0;
  return entries.toSorted((a, b) => callsTo(b) - callsTo(a)).slice(0, MOST_CALLED);
}
