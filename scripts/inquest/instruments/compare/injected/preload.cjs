// Loaded into each Node process of a compared run. It notes the process's set-up, and changes nothing.
"use strict";

const fs = require("fs");
const path = require("path");

function listing(folder) {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}

function versionOf(folder) {
  try {
    return JSON.parse(fs.readFileSync(path.join(folder, "package.json"), "utf8")).version;
  } catch {
    return undefined;
  }
}

// What the script would find by name. Imports leave no list of what was loaded, as `require` does.
function packages() {
  const found = Object.create(null);
  const starts = [path.dirname(process.argv[1] || "."), "."];
  const { _nodeModulePaths: upwards, globalPaths } = require("module");
  for (const shelf of new Set([...starts.flatMap((start) => upwards(path.resolve(start))), ...globalPaths])) {
    const scoped = (name) => listing(path.join(shelf, name)).map((inner) => `${name}/${inner}`);
    for (const name of listing(shelf).flatMap((name) => (name.startsWith("@") ? scoped(name) : [name]))) {
      found[name] = found[name] || versionOf(path.join(shelf, name));
    }
  }
  return found;
}

// One process of the project's is enough. A package manager's own would describe the manager.
const isManager = /[\\/](npm|npx|pnpm|yarn|corepack)(-cli)?(\.c?js)?$/.test(process.argv[1] || "");
const note = path.join(__dirname, "facts.node");
if (!isManager && !fs.existsSync(note)) {
  const facts = { variables: process.env, tools: { node: process.versions.node }, packages: packages() };
  fs.writeFileSync(note, JSON.stringify(facts));
}
