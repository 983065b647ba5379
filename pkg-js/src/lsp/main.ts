/** The language server's side of the protocol. Workers do the reading and planning. */
import {
  type CancellationToken,
  type ClientCapabilities,
  type CodeAction,
  CodeActionKind,
  type CodeActionParams,
  type Command,
  createConnection,
  DidChangeWatchedFilesNotification,
  MarkupKind,
  type ServerCapabilities,
  TextDocumentSyncKind,
  TextDocuments,
  type WorkspaceFolder,
} from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { Commands } from "./commands.ts";
import { ignore, isStaleError } from "./queue.ts";
import { COMMANDS, type Deployment, FIRST_LINE, overlaps } from "./shared.ts";
import { pathOf, Workspace } from "./workspace.ts";

const CAPABILITIES: ServerCapabilities = {
  positionEncoding: "utf-16",
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental },
  inlayHintProvider: true,
  hoverProvider: true,
  codeLensProvider: {},
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.Source] },
  executeCommandProvider: { commands: Object.values(COMMANDS) },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

/** The workers watch what a root reads. These tell of roots and environments that appear elsewhere. */
const WATCHED = { watchers: [{ globPattern: "**/*.{tf,tofu,tfvars,hcl,tf.json,tofu.json,tfvars.json}" }] };

/** `flags` are those of `lsp`. The process ends when the editor says so, or goes away. */
export function serve(flags: string[]): void {
  // git must not download for a partial clone, nor lock the index while the user's own git is at work.
  Object.assign(process.env, { GIT_NO_LAZY_FETCH: "1", GIT_OPTIONAL_LOCKS: "0" });
  const connection = createConnection(process.stdin, process.stdout);
  let client: ClientCapabilities = {};

  const workspace = new Workspace(connection, flags, () => {
    if (client.workspace?.inlayHint?.refreshSupport) connection.languages.inlayHint.refresh().catch(ignore);
    if (client.workspace?.codeLens?.refreshSupport) connection.sendRequest("workspace/codeLens/refresh").catch(ignore);
  });

  function changeFolders(added: Pick<WorkspaceFolder, "uri">[], removed: WorkspaceFolder[]): void {
    for (const { uri } of removed) workspace.folders.delete(pathOf(uri) ?? "");
    for (const { uri } of added) {
      const path = pathOf(uri);
      if (path) workspace.folders.set(path, uri);
    }
    workspace.changed();
  }

  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    client = capabilities;
    changeFolders(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []), []);
    const commands = new Commands(connection, workspace, client);
    connection.onExecuteCommand((params) => commands.run(params.command, params.arguments));
    workspace.planner.call("start", []).catch(ignore);
    return { capabilities: CAPABILITIES, serverInfo: { name: "knownafter" } };
  });
  connection.onInitialized(() => {
    if (client.workspace?.workspaceFolders)
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => changeFolders(added, removed));
    if (client.workspace?.didChangeWatchedFiles?.dynamicRegistration)
      connection.client.register(DidChangeWatchedFilesNotification.type, WATCHED).catch(ignore);
  });
  connection.onDidChangeWatchedFiles(({ changes }) =>
    workspace.changedOnDisk(changes.flatMap(({ uri }) => pathOf(uri) ?? [])),
  );

  const documents = new TextDocuments(TextDocument);
  documents.onDidChangeContent(({ document }) =>
    workspace.edit({ uri: document.uri, version: document.version, text: document.getText() }),
  );
  documents.onDidClose(({ document }) => workspace.close(document.uri));
  documents.listen(connection);

  /** Gives null for a file that cannot be planned. Its diagnostics say why. */
  async function answer<Result>(
    { uri }: { uri: string },
    token: CancellationToken,
    ask: (deployment: Deployment, path: string, isStale: () => boolean) => Promise<Result>,
  ): Promise<Result | null> {
    const file = workspace.files.get(uri);
    const version = file?.version;
    const deployment = await file?.deployment;
    if (!file || !deployment) return null;
    const isStale = () => token.isCancellationRequested || file.version !== version || !workspace.files.has(uri);
    return ask(deployment, file.path, isStale).catch((error) => {
      if (isStaleError(error)) throw error;
      connection.console.warn(error.message);
      return null;
    });
  }

  connection.languages.inlayHint.on(({ textDocument, range }, token) =>
    answer(textDocument, token, (deployment, path, isStale) =>
      workspace.planner.call("inlayHints", [deployment, path, range], isStale),
    ),
  );

  connection.onHover(({ textDocument, position }, token) =>
    answer(textDocument, token, (deployment, path, isStale) => {
      const isMarkdown = client.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown) ?? true;
      const kind = isMarkdown ? MarkupKind.Markdown : MarkupKind.PlainText;
      return workspace.planner.call("hover", [deployment, path, position, kind], isStale);
    }),
  );

  connection.onCodeLens(({ textDocument }, token) =>
    answer(textDocument, token, async (deployment, _, isStale) => {
      const base = await workspace.planner.call("base", [deployment], isStale);
      const commands = commandsFor(textDocument.uri, `Planned in ${deployment.label}, ${base}`);
      return commands.map((command) => ({ range: { start: FIRST_LINE.start, end: FIRST_LINE.start }, command }));
    }),
  );

  async function codeActions(
    { textDocument: { uri }, range, context }: CodeActionParams,
    deployment: Deployment,
    isStale: () => boolean,
  ) {
    const wants = (kind: string) => context.only?.includes(kind) ?? true;
    const actions: CodeAction[] = [];
    if (wants(CodeActionKind.QuickFix) && workspace.published(uri).some((it) => it.code && overlaps(it.range, range))) {
      const others = await workspace.finder.call("sharersOf", [deployment], isStale);
      actions.push(...(await workspace.checker.call("quickFixes", [deployment, uri, range, others], isStale)));
    }
    // Not every editor shows code lenses.
    const commands = wants(CodeActionKind.Source) ? commandsFor(uri, `Choose the root (now ${deployment.label})`) : [];
    return [...actions, ...commands.map((command) => ({ title: command.title, kind: CodeActionKind.Source, command }))];
  }

  connection.onCodeAction((params, token) =>
    answer(params.textDocument, token, (deployment, _, isStale) => codeActions(params, deployment, isStale)),
  );

  connection.listen();
}

const commandsFor = (uri: string, chooseTitle: string): Command[] => [
  { title: chooseTitle, command: COMMANDS.chooseRoot, arguments: [uri] },
  { title: "Show the plan", command: COMMANDS.showPlan, arguments: [uri] },
];
