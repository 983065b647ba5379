/** Starts the bundled language server, and gives two of its commands VS Code's own picker and panel. */
import { commands, type ExtensionContext, env, Uri, ViewColumn, window, workspace } from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";
import { COMMANDS } from "../../pkg-js/src/lsp/shared.ts";

/** By name, since the languages' ids depend on which other extensions are installed. */
const FILES = "**/*.{tf,tofu,tfvars,hcl,tftpl,tpl,tf.json,tofu.json,tfvars.json}";

let client: LanguageClient | undefined;

export async function activate(context: ExtensionContext): Promise<void> {
  const restart = async () => {
    await client?.stop();
    client = newClient(context);
    await client.start();
  };
  const activeUri = () => window.activeTextEditor?.document.uri.toString();
  context.subscriptions.push(
    commands.registerCommand("knownafter.pickRoot", () => pickRoot(activeUri())),
    commands.registerCommand("knownafter.openPlan", () => openPlan(activeUri())),
    commands.registerCommand("knownafter.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("knownafter") && restart()),
  );
  await restart();
}

export function deactivate(): Promise<void> | undefined {
  return client?.stop();
}

function newClient(context: ExtensionContext): LanguageClient {
  const server = {
    module: context.asAbsolutePath("server/pkg-js/dist/cli.js"),
    args: ["lsp", ...workspace.getConfiguration("knownafter").get<string[]>("flags", [])],
    transport: TransportKind.stdio,
  };
  return new LanguageClient("knownafter", server, {
    documentSelector: [{ scheme: "file", pattern: FILES }],
    middleware: {
      executeCommand(command, args, next) {
        if (command === COMMANDS.chooseRoot && args.length === 1) return pickRoot(args[0]);
        if (command === COMMANDS.showPlan && args.length === 1) return openPlan(args[0]);
        return next(command, args);
      },
    },
  });
}

async function pickRoot(uri: string | undefined): Promise<void> {
  const roots = commands.executeCommand<{ id: string; label: string; chosen: boolean }[]>(COMMANDS.roots, uri);
  const items = (await roots).map(({ id, label, chosen }) => ({ id, label, description: chosen ? "in use" : "" }));
  const picked = await window.showQuickPick(items, { placeHolder: "Plan this file in" });
  if (picked) await commands.executeCommand(COMMANDS.chooseRoot, uri, picked.id);
}

async function openPlan(uri: string | undefined): Promise<void> {
  const { url } = await commands.executeCommand<{ url: string }>(COMMANDS.showPlan, uri, false);
  // In a remote workspace, this forwards the port. code-server would drop a path, so that is added afterwards.
  const { origin, pathname, search } = new URL(url);
  const page = new URL((await env.asExternalUri(Uri.parse(origin))).toString(true));
  page.pathname = page.pathname.replace(/\/$/, "") + pathname;
  page.search = [search.slice(1), page.search.slice(1)].filter(Boolean).join("&");
  const options = { enableScripts: true, retainContextWhenHidden: true };
  window.createWebviewPanel("knownafter.plan", "Plan", ViewColumn.Active, options).webview.html = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; frame-src ${page.origin}">
<iframe title="Plan" src="${page.href}" style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"></iframe>`;
}
