/** Keeps one wasm instance alive: starts it, gives it the packs that it asks for, and replaces it after a crash. */
import { createBindings } from "generated:bindings";

/** How one kind of host gets the package's assets. */
export interface Host {
  compile(file: string): Promise<WebAssembly.Module>;
  readText(file: string): Promise<string>;
}

type Bindings = ReturnType<typeof createBindings>;

/** The engine or a pack could not be had. */
class LoadError extends Error {
  override name = "LoadError";
}

/** An engine on this thread or another. */
export interface Engine {
  call<Result>(verb: string, args: object): Promise<Result>;
  /** For arguments that `call` has answered before, so that everything which it needs is loaded. */
  callAgain<Result>(verb: string, args: object): Result;
}

export class WasmEngine implements Engine {
  readonly #host: Host;
  /** Downloads by file name, so that calls made at the same time share them. */
  readonly #loading = new Map<string, Promise<void>>();
  readonly #packs = new Map<string, string>();
  #module: WebAssembly.Module | undefined;
  #instance: { bindings: Bindings; packs: Set<string> } | undefined;

  constructor(host: Host) {
    this.#host = host;
  }

  async compiled(): Promise<WebAssembly.Module> {
    await this.#load("knownafter.wasm", async (file) => {
      this.#module = await this.#host.compile(file);
    });
    return this.#module as WebAssembly.Module;
  }

  async call<Result>(verb: string, args: object): Promise<Result> {
    await this.compiled();
    for (;;) {
      const answer = this.#ask<Result>(verb, args);
      if ("result" in answer) return answer.result;
      await Promise.all(answer.packs.map((name) => this.#loadPack(name)));
    }
  }

  callAgain<Result>(verb: string, args: object): Result {
    const answer = this.#ask<Result>(verb, args);
    if ("result" in answer) return answer.result;
    throw new Error(`knownafter: ${answer.packs.join(", ")} is not loaded`);
  }

  /** The result, or the packs and overlays to load first. */
  #ask<Result>(verb: string, args: object): { result: Result } | { packs: string[] } {
    try {
      const [json, name, text] = this.#bindings().call({ [verb]: args });
      return { result: Object.assign(JSON.parse(json), name && { [name]: text }) };
    } catch (thrown) {
      if (typeof thrown === "string") throw new TypeError(thrown);
      if (Array.isArray(thrown) && thrown.some((name) => !this.#packs.has(name))) return { packs: thrown };
      this.#instance = undefined;
      throw new Error(`The knownafter engine crashed in ${verb}: ${thrown}. This is a bug in knownafter.`, {
        cause: thrown,
      });
    }
  }

  #bindings(): Bindings {
    if (!this.#instance) {
      const bindings = createBindings();
      bindings.initSync({ module: this.#module as WebAssembly.Module });
      this.#instance = { bindings, packs: new Set() };
    }
    const { bindings, packs } = this.#instance;
    for (const [name, text] of this.#packs) {
      if (!packs.has(name)) bindings.addPack(text);
      packs.add(name);
    }
    return bindings;
  }

  #loadPack(name: string): Promise<void> {
    return this.#load(name, async (file) => {
      this.#packs.set(name, await this.#host.readText(file));
      try {
        this.#bindings();
      } catch (error) {
        // A server may answer with its home page; that must not spoil the calls which need no such pack.
        this.#packs.delete(name);
        throw error;
      }
    });
  }

  /** A load that fails is forgotten, so the next call tries again. */
  #load(file: string, load: (file: string) => Promise<void>): Promise<void> {
    const loading =
      this.#loading.get(file) ??
      load(file).catch((cause) => {
        this.#loading.delete(file);
        throw new LoadError(`Could not load knownafter's ${file}: ${cause?.message ?? cause}`, { cause });
      });
    this.#loading.set(file, loading);
    return loading;
  }
}
