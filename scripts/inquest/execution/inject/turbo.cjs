// Adds `--continue` to Turborepo's arguments, so that one failing package doesn't stop the others' tests.
// Turborepo has no variable for it.
"use strict";

const { isFree, isProgram } = require("./channel.cjs");

function install() {
  if (!isFree() || !isProgram(/\/turbo\/bin\/turbo$/)) return;
  const cut = process.argv.includes("--") ? process.argv.indexOf("--") : process.argv.length;
  const words = process.argv.slice(2, cut);
  const runsTasks = words[0] === "run" || /^test\b/.test(words[0]);
  if (runsTasks && !words.some((word) => word.startsWith("--continue"))) process.argv.splice(cut, 0, "--continue");
}

module.exports = { install };
