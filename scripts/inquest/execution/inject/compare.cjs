// For `compare`: records the set-up of a Node process.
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
  for (const folder of new Set([...starts.flatMap((start) => upwards(path.resolve(start))), ...globalPaths])) {
    const scoped = (name) => listing(path.join(folder, name)).map((inner) => `${name}/${inner}`);
    for (const name of listing(folder).flatMap((name) => (name.startsWith("@") ? scoped(name) : [name]))) {
      found[name] = found[name] || versionOf(path.join(folder, name));
    }
  }
  return found;
}

// One process of the project's is enough. A package manager's own would describe the manager.
function install(request) {
  const isManager = /[\\/](npm|npx|pnpm|yarn|corepack)(-cli)?(\.c?js)?$/.test(process.argv[1] || "");
  const file = path.join(request.options.compare.folder, "facts.node");
  if (isManager || fs.existsSync(file)) return;
  const facts = { variables: process.env, tools: { node: process.versions.node }, packages: packages() };
  fs.writeFileSync(file, JSON.stringify(facts));
}

module.exports = { install };
