// Listens to Jest where it adds up each file's results, so that the project's reporters stay as they are.
"use strict";

const Module = require("module");
const { stripVTControlCharacters = String } = require("util");
const { Channel, isFree, isNarrowed, isObserved, isProgram, namePattern, running, wantedFiles } = require("./channel.cjs");

const STATUSES = { passed: "passed", failed: "failed" };
const NAME_FILTER = /^(-t|--testNamePattern|--test-name-pattern)(=|$)/;

const watched = new WeakSet();
let channel;

function install() {
  if (!isFree() || !isProgram(/jest|react-scripts|craco|vue-cli-service|\/nx\//)) return;
  const wrappers = { "@jest/core": ["runCLI", listenToRun], "@jest/test-result": ["addResult", listenToFile] };
  const load = Module._load;
  Module._load = function (name) {
    const loaded = load.apply(this, arguments);
    if (isObserved && /environment/i.test(name)) watchTests(loaded && (loaded.default || loaded));
    if (!name.startsWith("@jest/") || !wrappers[name]) return loaded;
    const [member, wrap] = wrappers[name];
    return Object.create(loaded, { [member]: { value: wrap(loaded[member]) } });
  };
}

const listenToRun = (runCLI) => async (argv, projects) => {
  if (!isFree()) return runCLI(argv, projects);
  channel = new Channel("jest");
  let ended = false;
  // Jest itself exits early, with 1, when it bails out or finds no tests.
  process.on("exit", (code) => channel.close(ended || (code !== 0 && (channel.failed || !channel.count))));
  const files = wantedFiles();
  const selection = { _: files, runTestsByPath: true, testNamePattern: namePattern(), bail: 0 };
  const observing = { runInBand: true, maxWorkers: undefined, bail: 0, coverage: false, collectCoverage: false };
  running();
  try {
    return await runCLI({ ...argv, ...(isNarrowed && selection), ...(isObserved && observing) }, projects);
  } catch (error) {
    channel.result("", ["jest"], "error", error);
    throw error;
  } finally {
    ended = true;
  }
};

// A test environment is the one part outside the sandbox that learns of each test as it starts.
function watchTests(environment) {
  const prototype = environment && environment.prototype;
  if (!prototype || !prototype.getVmContext || watched.has(prototype)) return;
  watched.add(prototype);
  const handle = prototype.handleTestEvent;
  const titlesOf = (block) => (block.parent ? [...titlesOf(block.parent), block.name] : []);
  prototype.handleTestEvent = function (event) {
    const { state } = this.global[Symbol.for("$$jest-matchers-object")] || {};
    if (event.name === "test_start" && state) running(state.testPath, titlesOf(event.test));
    else if (event.name === "test_done") running();
    return handle && handle.apply(this, arguments);
  };
}

const listenToFile = (addResult) => (total, result) => {
  if (channel) channel.guard(() => report(result));
  return addResult(total, result);
};

function report({ testFilePath: file, testResults, testExecError, failureMessage }) {
  const filtered = process.argv.some((word) => NAME_FILTER.test(word));
  for (const test of testResults) {
    const status = test.failing && test.status === "passed" ? "xfailed" : STATUSES[test.status] || "skipped";
    if (filtered && test.status === "pending") continue;
    const error = status === "failed" ? errorIn(test.failureMessages[0]) : undefined;
    channel.result(file, [...test.ancestorTitles, test.title], status, error);
  }
  const isEmpty = /must contain at least one test/.test(failureMessage);
  if (testExecError && !isEmpty) channel.result(file, [], "error", errorIn(testExecError.stack || failureMessage));
}

function errorIn(text) {
  const [head] = stripVTControlCharacters(String(text).slice(0, 20000)).split(/\n +at /);
  const found = /^ *(\w{0,60}(?:Error|Exception))\b[^:\n]{0,40}: ?/m.exec(head);
  return found ? { name: found[1], message: head.slice(found.index + found[0].length) } : { message: head };
}

module.exports = { install };
