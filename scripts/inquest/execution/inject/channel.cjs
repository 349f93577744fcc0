// Writes a test runner's results to the run's folder, where `runners/reading.py` reads them.
"use strict";

const { openSync, realpathSync, writeSync } = require("fs");
const path = require("path");

const MESSAGE_LIMIT = 4000;
const SEPARATOR = " > ";
const { stringify } = JSON;
const request = require("./request.json");

// One runner's report. Once it is open, a runner that a test starts finds no channel to claim.
class Channel {
  constructor(runner) {
    delete process.env.INQUEST_CHANNEL;
    this.descriptor = openSync(path.join(__dirname, `results-${Date.now()}000000-${process.pid}.jsonl`), "a");
    this.count = 0;
    this.failed = false;
    this.send({ runner, narrowed: true });
  }

  send(event) {
    try {
      writeSync(this.descriptor, stringify(event) + "\n");
    } catch {} // A test may have closed every descriptor.
  }

  // An error in Inquest's code voids this report, and never reaches the runner.
  guard(action) {
    try {
      action();
    } catch {
      this.send({ broken: true });
    }
  }

  // Runners report the tests that a name filter left out as skipped, which they aren't.
  result(file, titles, status, error) {
    if (status === "skipped" && !isWanted(file, titles)) return;
    this.count += 1;
    this.failed = this.failed || status === "failed" || status === "error";
    this.send({ id: idOf(file, titles), status, file: file ? fromRoot(file) : "", ...describe(error) });
  }

  close(complete = true) {
    this.send({ complete, missing: complete && !this.count });
  }
}

function describe(error) {
  if (error === undefined || error === null) return {};
  const message = String(error.message === undefined ? error : error.message);
  return { error_type: String(error.name || ""), message: message.slice(0, MESSAGE_LIMIT) };
}

function real(file) {
  try {
    return realpathSync(file);
  } catch {
    return path.resolve(file);
  }
}

const fromRoot = (file) => path.relative(request.root, real(file)).split(path.sep).join("/");

const idOf = (file, titles) =>
  [...(file ? [fromRoot(file)] : []), ...titles].join(SEPARATOR).split(request.root).join(".");

const only = new Set(request.only);

const isWanted = (file, titles) => !only.size || only.has(idOf(file, titles)) || only.has(idOf(file, []));

// The titles of each test that is asked for, in one file or in all. No titles stand for a whole file.
function wantedTitles(file) {
  const parts = request.only.map((id) => id.split(SEPARATOR));
  return parts.filter(([name]) => !file || name === fromRoot(file)).map((titles) => titles.slice(1));
}

const wantedFiles = () => [...new Set(request.only.map((id) => path.join(request.root, id.split(SEPARATOR)[0])))];

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

// Jest's and Vitest's filter for those tests: undefined when a whole file is asked for.
function namePattern() {
  const wanted = wantedTitles();
  if (wanted.some((titles) => !titles.length)) return undefined;
  return `^ ?(?:${wanted.map((titles) => titles.map(escaped).join(" (?:> )?")).join("|")})$`;
}

const { coverage } = request.options;
let observe;

// Tell the observer, if there is one, which test runs from now on: none, without a file.
function running(file, titles = []) {
  if (!coverage) return;
  try {
    observe = observe || require("./coverage.cjs").observer(request.root, coverage.folder);
    observe(file ? idOf(file, titles) : "");
  } catch {} // The test runs on, with no coverage.
}

const isFree = () => process.env.INQUEST_CHANNEL === __dirname && require("worker_threads").isMainThread;

const isProgram = (pattern) => Boolean(process.argv[1]) && pattern.test(real(process.argv[1]).replace(/\\/g, "/"));

module.exports = {
  Channel,
  escaped,
  isFree,
  isNarrowed: only.size > 0,
  isObserved: Boolean(coverage),
  isProgram,
  isWanted,
  namePattern,
  running,
  wantedFiles,
  wantedTitles,
};
