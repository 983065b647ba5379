// An editor, as far as the language server can tell.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createProtocolConnection, StreamMessageReader, StreamMessageWriter } from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";

const CLI = fileURLToPath(new URL("../../pkg-js/dist/cli.js", import.meta.url));

const CAPABILITIES = {
  workspace: { workspaceFolders: true, applyEdit: true, inlayHint: { refreshSupport: true } },
  window: { showDocument: { support: true } },
};

/** @param {string} path */
export const uriOf = (path) => pathToFileURL(path).href;

export class Client {
  /** @type {Map<string, TextDocument>} */
  #documents = new Map();
  #events = new EventEmitter();
  /** By path. @type {Map<string, import("vscode-languageserver").Diagnostic[]>} */
  diagnostics = new Map();
  /** @type {string[]} */
  logged = [];

  /** @param {string[]} folders @param {{ flags?: string[], env?: NodeJS.ProcessEnv }} options */
  static async start(folders, options = {}) {
    const client = new Client(options);
    const workspaceFolders = folders.map((path) => ({ uri: uriOf(path), name: path }));
    await client.request("initialize", {
      processId: null,
      rootUri: null,
      capabilities: CAPABILITIES,
      workspaceFolders,
    });
    await client.notify("initialized", {});
    return client;
  }

  /** @param {{ flags?: string[], env?: NodeJS.ProcessEnv }} options */
  constructor({ flags = [], env }) {
    this.server = spawn(process.execPath, [CLI, "lsp", "--stdio", ...flags], {
      env: env,
      stdio: ["pipe", "pipe", "inherit"],
    });
    const { stdin, stdout } = this.server;
    this.connection = createProtocolConnection(new StreamMessageReader(stdout), new StreamMessageWriter(stdin));
    this.connection.onNotification("textDocument/publishDiagnostics", ({ uri, diagnostics }) => {
      this.diagnostics.set(fileURLToPath(uri), diagnostics);
      this.#events.emit("news");
    });
    this.connection.onNotification("window/logMessage", ({ message }) => void this.logged.push(message));
    this.connection.onRequest("workspace/inlayHint/refresh", () => void this.#events.emit("news"));
    this.connection.listen();
  }

  /** @param {string} method @param {object} [params] @returns {Promise<any>} */
  request = (method, params) => this.connection.sendRequest(method, params);
  /** @param {string} method @param {object} [params] */
  notify = (method, params) => this.connection.sendNotification(method, params);
  /** @param {string} command @param {string} path @param {unknown[]} more */
  command = (command, path, ...more) =>
    this.request("workspace/executeCommand", { command: `knownafter.${command}`, arguments: [uriOf(path), ...more] });

  /** Gives the exit code. */
  async stop() {
    const exit = once(this.server, "exit");
    await this.connection.sendRequest("shutdown");
    await this.connection.sendNotification("exit");
    const [code] = await exit;
    this.connection.dispose();
    return code;
  }

  /** @param {string} path */
  open(path, text = readFileSync(path, "utf8").replace(/^\uFEFF/, "")) {
    this.#documents.set(path, TextDocument.create(uriOf(path), "terraform", 1, text));
    return this.notify("textDocument/didOpen", {
      textDocument: { uri: uriOf(path), languageId: "terraform", version: 1, text },
    });
  }

  /** @param {string} path */
  close(path) {
    this.#documents.delete(path);
    return this.notify("textDocument/didClose", { textDocument: { uri: uriOf(path) } });
  }

  /** @param {string} path */
  document(path) {
    const document = this.#documents.get(path);
    if (!document) throw new Error(`${path} is not open`);
    return document;
  }

  /** Of the first place that has some text. @param {string} path @param {string} text */
  rangeOf(path, text) {
    const document = this.document(path);
    const at = document.getText().indexOf(text);
    if (at < 0) throw new Error(`${path} lacks ${text}`);
    return { start: document.positionAt(at), end: document.positionAt(at + text.length) };
  }

  /** @param {string} path @param {string} old @param {string} text */
  replace(path, old, text) {
    const contentChanges = [{ range: this.rangeOf(path, old), text }];
    const { uri, version } = TextDocument.update(this.document(path), contentChanges, this.document(path).version + 1);
    return this.notify("textDocument/didChange", { textDocument: { uri, version }, contentChanges });
  }

  /** Opens each file that it edits. @param {any} edit */
  async apply({ documentChanges }) {
    for (const { textDocument, edits, kind, uri } of documentChanges) {
      const path = fileURLToPath(uri ?? textDocument.uri);
      if (!this.#documents.has(path)) await this.open(path, kind === "create" ? "" : undefined);
      if (edits)
        await this.replace(path, this.document(path).getText(), TextDocument.applyEdits(this.document(path), edits));
    }
  }

  /** @param {string} path @returns {Promise<import("vscode-languageserver").InlayHint[] | null>} */
  inlayHints(path) {
    const range = { start: { line: 0, character: 0 }, end: { line: this.document(path).lineCount, character: 0 } };
    return this.request("textDocument/inlayHint", { textDocument: { uri: uriOf(path) }, range });
  }

  /** The labels, by the last name on the line of each. @param {string} path */
  async hints(path) {
    const lines = this.document(path).getText().split("\n");
    const nameOn = (line = "") => line.match(/"([^"]*)" \{/)?.[1];
    const hints = (await this.inlayHints(path)) ?? [];
    return Object.fromEntries(hints.map(({ position, label }) => [nameOn(lines[position.line]), label]));
  }

  /** At the last character of some text. @param {string} path @param {string} text */
  hover(path, text) {
    const { line, character } = this.rangeOf(path, text).end;
    return this.request("textDocument/hover", {
      textDocument: { uri: uriOf(path) },
      position: { line, character: character - 1 },
    });
  }

  /** @param {string} path @param {object} range @param {string} kind */
  actions(path, range, kind = "quickfix") {
    const context = { diagnostics: [], only: [kind] };
    return this.request("textDocument/codeAction", { textDocument: { uri: uriOf(path) }, range, context });
  }

  /** Looks again whenever the server has news. @template T @param {() => T | Promise<T>} look */
  async until(look) {
    for (const signal = AbortSignal.timeout(60_000); ; ) {
      const news = once(this.#events, "news", { signal });
      news.catch(() => {});
      const found = await look();
      if (found) return found;
      await news.catch(() =>
        Promise.reject(new Error(`Never true: ${look}\n${JSON.stringify([...this.diagnostics, this.logged])}`)),
      );
    }
  }
}
