// Adds a reporter, this module's export, to Vitest's command line.
"use strict";

const { mkdirSync, writeFileSync } = require("fs");
const path = require("path");
const { Channel, isFree, isNarrowed, isObserved, isProgram, namePattern, wantedFiles } = require("./channel.cjs");

const NAME_FILTER = /^(-t|--testNamePattern|--test-name-pattern)(=|$)/;
const OTHER_COMMANDS = ["bench", "init", "list", "--version", "-v", "--help", "-h"];

const has = (pattern) => process.argv.some((word) => pattern.test(word));

// Vite may refuse to read a file outside the project. Vitest leaves an ES module in a `node_modules` folder to
// Node itself, so it is given one of those, which only forwards to ours.
function asDependency(name, source) {
  const file = path.join(__dirname, "node_modules", `${name}-${process.pid}.mjs`);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, source);
  return file;
}

class Reporter {
  static install() {
    if (!isFree() || OTHER_COMMANDS.includes(process.argv[2])) return;
    if (!isProgram(/\/vitest\/(vitest\.mjs|dist\/cli\.js)$/)) return;
    const own = asDependency("reporter", 'export { default } from "../vitest.cjs";');
    const reporters = [...(has(/^--reporters?(=|$)/) ? [] : ["default"]), own];
    Reporter.filtered = has(NAME_FILTER);
    const pattern = isNarrowed && !Reporter.filtered && namePattern();
    const words = [...wantedFiles(), ...reporters.map((name) => `--reporter=${name}`)];
    if (pattern) words.push(`--testNamePattern=${pattern}`);
    if (isObserved && !has(/^--(no-)?coverage/)) words.push("--coverage.enabled=false");
    // Vitest 1 and 2 would watch for ever, even with no terminal.
    if (!has(/^(run|watch|dev|-w|--(no-)?(run|watch)(=.*)?)$/)) words.push("--run");
    const rest = process.argv.indexOf("--");
    process.argv.splice(rest < 0 ? process.argv.length : rest, 0, ...words);
  }

  onInit(vitest) {
    this.vitest = vitest;
    this.channel = new Channel("vitest");
    if (!isObserved) return;
    this.channel.guard(() => {
      const setup = asDependency("setup", 'import "../vitest-setup.mjs";');
      for (const project of vitest.projects) project.config.setupFiles.unshift(setup);
    });
  }

  // Vitest 3 and later.
  onTestRunEnd(_, errors) {
    this.onFinished(undefined, errors);
  }

  onFinished(_, errors = []) {
    if (this.reported) return;
    this.reported = true;
    this.channel.guard(() => {
      for (const file of this.vitest.state.getFiles()) this.report(file.filepath, [], file);
      for (const error of errors) this.channel.result(error.VITEST_TEST_PATH, ["unhandled error"], "error", error);
    });
    this.channel.close();
  }

  report(file, titles, task) {
    const { state, errors: [error] = [] } = task.result || {};
    if (task.tasks) {
      for (const child of task.tasks) this.report(file, [...titles, child.name], child);
      if (error && !/^No test (suite )?found in/.test(error.message)) this.channel.result(file, titles, "error", error);
    } else if (state === "pass") this.channel.result(file, titles, task.fails ? "xfailed" : "passed");
    else if (state === "fail") this.channel.result(file, titles, "failed", error);
    else if (!Reporter.filtered) this.channel.result(file, titles, "skipped");
  }
}

module.exports = Reporter;
