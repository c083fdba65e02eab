// Exits with 0 if this Node.js can build the console, and else prints why not. Old versions must be able to run it.
const least = Number(require("./package.json").engines.node.replace(">=", ""));
if (Number.parseInt(process.versions.node, 10) < least) {
  console.log(`Node.js ${process.version} is too old`);
  process.exit(1);
}
// biome-ignore lint/style/useNodejsImportProtocol: old versions lack the prefix.
if (require("child_process").spawnSync("npm --version", { shell: true }).status !== 0) {
  console.log("npm is not on PATH");
  process.exit(1);
}
