// Starts `symbolic server`, and shows in the status bar how much of the open document it has checked.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SUFFIXES = "md,markdown,mdx,Rmd,rmd,qmd,txt,tex,Rnw,rnw,html,htm";
const DOCUMENTS = [
  { scheme: "file", pattern: `**/*.{${SUFFIXES}}` },
  { notebook: "jupyter-notebook", language: "markdown" },
  ...["markdown", "latex", "tex", "quarto", "rmd"].flatMap((language) => [
    { scheme: "file", language },
    { scheme: "untitled", language },
  ]),
];
const MACROS_AND_SETTINGS = "**/{pyproject.toml,_quarto.yml,_config.yml,*.tex,*.sty,*.cls}";

const summaries = new Map();
let client, status, watcher;
let restarting = Promise.resolve();

async function activate(context) {
  status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Right);
  watcher = vscode.workspace.createFileSystemWatcher(MACROS_AND_SETTINGS);
  const restart = () => (restarting = restarting.then(deactivate).then(() => start(context)));
  context.subscriptions.push(
    status,
    watcher,
    vscode.commands.registerCommand("symbolic.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("symbolic") && restart()),
    vscode.window.onDidChangeActiveTextEditor(showSummary),
    vscode.window.onDidChangeActiveNotebookEditor(showSummary),
  );
  await restart();
}

async function start(context) {
  const folder = vscode.workspace.workspaceFolders?.[0].uri.fsPath ?? "";
  const command = vscode.workspace.getConfiguration("symbolic").get("path").replaceAll("${workspaceFolder}", folder);
  client = new LanguageClient(
    "symbolic",
    // Not in the workspace: Windows looks for a program in the working folder first.
    { command, args: ["server"], options: { cwd: context.extensionPath } },
    { documentSelector: DOCUMENTS, synchronize: { fileEvents: watcher } },
  );
  client.onNotification("$/symbolic/checked", ({ uri, summary }) => {
    summaries.set(uri, summary);
    showSummary();
  });
  await client.start().catch(() => complain(command));
}

function complain(command) {
  vscode.window
    .showErrorMessage(`Could not run "${command}". Install symbolic, or say where it is.`, "Set the path")
    .then((wanted) => wanted && vscode.commands.executeCommand("workbench.action.openSettings", "symbolic.path"));
}

function showSummary() {
  const shown = vscode.window.activeNotebookEditor?.notebook ?? vscode.window.activeTextEditor?.document;
  const summary = summaries.get(shown?.uri.toString());
  const checked = summary?.match(/^\d+ of \d+ steps? checked/);
  if (checked) {
    status.text = checked[0];
    status.tooltip = `symbolic: ${summary}`;
    status.show();
  } else {
    status.hide();
  }
}

async function deactivate() {
  await client?.dispose().catch(() => {}); // it may never have started
}

module.exports = { activate, deactivate };
