/** A download on its way into the cache: written inside one temporary folder, within limits, and then renamed. */
import * as fs from "node:fs";
import { dirname, isAbsolute, join, normalize } from "pathe";
import { realPathOf } from "../disk/disk.ts";
import { InputError, isInside, MOST_BYTES } from "../folder/tree.ts";
import { FILES, SUBFOLDER } from "./cache.ts";
import { cacheFolder } from "./cache-folder.ts";

export const MOST_SECONDS = 600;
/** What the smallest file or folder takes on a disk. */
const BLOCK = 4096;
const LEAST_FREE_BYTES = 3 * MOST_BYTES;
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const tooLarge = (): InputError =>
  new InputError(`It is larger than the ${MOST_BYTES >> 20} MB that a module may take.`);

const remove = (path: string) => fs.rmSync(path, { recursive: true, force: true, maxRetries: 3 });

export class Staging {
  /** For whatever else the download needs to write. */
  readonly scratch: string;
  /** Aborted when the command is interrupted. */
  readonly interruption = new AbortController();
  bytes = 0;
  readonly #files: string;
  readonly #folders = new Set<string>();
  readonly #links = new Map<string, string>();

  static async use<T>(work: (staging: Staging) => Promise<T>): Promise<T> {
    const staging = new Staging();
    const end = () => {
      staging.interruption.abort();
      remove(staging.scratch);
      for (const signal of SIGNALS) process.off(signal, interrupt);
    };
    const interrupt = (signal: NodeJS.Signals) => {
      end();
      process.kill(process.pid, signal);
    };
    for (const signal of SIGNALS) process.on(signal, interrupt);
    return work(staging).finally(end);
  }

  private constructor() {
    const partial = join(cacheFolder(), "partial");
    // Private modules are for this user alone.
    fs.mkdirSync(partial, { recursive: true, mode: 0o700 });
    for (const path of fs.readdirSync(partial).map((name) => join(partial, name))) {
      const changed = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      if (Date.now() - changed > ABANDONED_AFTER_MS) remove(path);
    }
    const { bavail, bsize } = fs.statfsSync(partial);
    if (bavail * bsize < LEAST_FREE_BYTES)
      throw new InputError(`Less than ${LEAST_FREE_BYTES >> 20} MB are free for ${cacheFolder()}.`);
    this.scratch = realPathOf(fs.mkdtempSync(`${partial}/`));
    this.#files = join(this.scratch, "version", FILES);
    fs.mkdirSync(this.#files, { recursive: true });
    this.#folders.add(this.#files);
  }

  /** Counts a file before it is unpacked. */
  reserve(size: number): void {
    this.bytes += Math.max(size, BLOCK);
    if (!(this.bytes <= MOST_BYTES)) throw tooLarge();
  }

  addFile(name: string, content: Uint8Array): void {
    fs.writeFileSync(this.#place(name), content);
  }

  /** Links are made last, so that nothing is written through one. */
  addLink(name: string, target: string): void {
    this.#links.set(this.#place(name), target);
  }

  addCopy(name: string, original: string): void {
    const content = fs.readFileSync(this.#place(original));
    this.reserve(content.length);
    this.addFile(name, content);
  }

  #place(name: string): string {
    const path = join(this.#files, name);
    if (isAbsolute(normalize(name)) || path === this.#files || !isInside(this.#files, path))
      throw new InputError(`It holds the path "${name}", which leads out of it.`);
    for (let at = dirname(path); !this.#folders.has(at); at = dirname(at)) {
      this.reserve(0);
      this.#folders.add(at);
    }
    fs.mkdirSync(dirname(path), { recursive: true });
    return path;
  }

  /** Makes it a version's folder, unless another process has just done the same. A link that leads out is left out. */
  publish(folder: string, subfolder: string): void {
    const links = [...this.#links].filter(([, target]) => target && !isAbsolute(target));
    for (const [path, target] of links) fs.symlinkSync(target, path);
    const strays = links.filter(([path]) => !fs.existsSync(path) || !isInside(this.#files, realPathOf(path)));
    for (const [path] of strays) fs.unlinkSync(path);
    fs.writeFileSync(join(dirname(this.#files), SUBFOLDER), subfolder);
    fs.mkdirSync(dirname(folder), { recursive: true });
    try {
      fs.renameSync(dirname(this.#files), folder);
    } catch (error) {
      if (!fs.existsSync(join(folder, FILES))) throw error;
    }
  }

  /** Replaces a small file in one step. */
  replace(path: string, text: string): void {
    fs.writeFileSync(join(this.scratch, "text"), text);
    fs.renameSync(join(this.scratch, "text"), path);
  }
}
