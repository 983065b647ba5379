/** A worker's copy of what the editor has open, and the disk with that laid over it. */
import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Arguments } from "../../cli/flags.ts";
import { Checkout } from "../../disk/checkout.ts";
import { withTexts } from "../../folder/edited.ts";
import { isInside, pathFrom, type Tree } from "../../folder/tree.ts";
import type { EditorState } from "../shared.ts";

export class Editor {
  readonly args: Arguments;
  state: EditorState = { buffers: new Map(), folders: new Map(), inUse: [] };
  readonly #texts = new Map<string, string>();

  constructor(args: Arguments) {
    this.args = args;
  }

  /** Gives the files that were opened, edited or closed. */
  update(state: EditorState): string[] {
    this.state = state;
    const paths = new Set([...this.#texts.keys(), ...state.buffers.keys()]);
    const edited = [...paths].filter((path) => this.#texts.get(path) !== state.buffers.get(path)?.text);
    for (const path of edited) {
      const buffer = state.buffers.get(path);
      if (buffer) this.#texts.set(path, buffer.text);
      else this.#texts.delete(path);
    }
    return edited;
  }

  /** What may be read beyond a root's own repository. The user opened the workspace folders, so they count. */
  get allowed(): string[] {
    return [...this.args.all("allow"), ...[...this.state.folders.keys()].filter(existsSync)];
  }

  checkout(folder: string): Checkout {
    return new Checkout(folder, this.allowed, process.env).allowEnv(this.args.all("allow-env"));
  }

  withBuffers(disk: Tree): Tree {
    return withTexts(disk, this.#texts);
  }

  /** As the editor spells it, which may be through a link. */
  uriOf(path: string): string {
    const { buffers, folders } = this.state;
    const [folder, uri] = [...folders].find(([folder]) => isInside(folder, path)) ?? [];
    const below = folder && pathFrom(folder, path).split("/").map(encodeURIComponent).join("/");
    return buffers.get(path)?.uri ?? (uri ? `${uri.replace(/\/$/, "")}/${below}` : pathToFileURL(path).href);
  }
}
