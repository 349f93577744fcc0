// Listens to node:test in the process that runs a test file. A reporter would clash with the project's own.
"use strict";

const { readFileSync } = require("fs");
const { Readable } = require("stream");
const { fileURLToPath } = require("url");
const { Channel, escaped, isFree, isNarrowed, running, wantedTitles } = require("./channel.cjs");

const FILTERED = /^test name (does not match|matches skip) pattern|^'only' option not set/;

function install() {
  if (!isFree()) return;
  const flags = process.execArgv.join(" ");
  const isChild = Boolean(process.env.NODE_TEST_CONTEXT);
  if (!isChild && process.execArgv.includes("--test") && !/test-isolation[= ]none/.test(flags)) return;
  if (isChild && isNarrowed && !process.env.INQUEST_FILTERED) runFiltered(process.argv[1]);
  let listener = isChild ? new Listener(process.argv[1]) : undefined;
  onTestEvent((type, data) => {
    if (!listener && isFree()) listener = new Listener();
    if (listener) listener.channel.guard(() => listener.onEvent(type, data));
  });
}

// The runner's stream is internal, but inherits `emit`. A getter adds no frame to other streams' traces.
function onTestEvent(onEvent) {
  const inherited = Object.getPrototypeOf(Readable.prototype);
  function emit(type, data) {
    if (typeof type === "string" && type.startsWith("test:")) onEvent(type, data);
    return inherited.emit.apply(this, arguments);
  }
  Object.defineProperty(Readable.prototype, "emit", {
    configurable: true,
    get() {
      return this.constructor && this.constructor.name === "TestsStream" ? emit : inherited.emit;
    },
    set(value) {
      Object.defineProperty(this, "emit", { value, configurable: true, enumerable: true, writable: true });
    },
  });
}

// A name filter can only be given on the command line, so the file is started again with one.
function runFiltered(file) {
  const wanted = wantedTitles(file);
  if (!wanted.length) {
    new Channel("node:test").close();
    process.exit(0);
  }
  if (wanted.some((titles) => !titles.length)) return;
  // A subtest exists only once its parent runs, whereas a suite's name would select all of it.
  const hasSubtests = /\b(?:t|ctx|context)\d?\.test\(/.test(readFileSync(file, "utf8"));
  const names = new Set(wanted.flatMap((titles) => (hasSubtests ? titles : titles.slice(-1))));
  const filters = [...names].map((name) => `--test-name-pattern=^${escaped(name)}$`);
  const words = [...process.execArgv, ...filters, ...process.argv.slice(1)];
  const env = { ...process.env, INQUEST_FILTERED: "1" };
  const { status } = require("child_process").spawnSync(process.execPath, words, { stdio: "inherit", env });
  process.exit(status === null ? 1 : status);
}

class Listener {
  // With no `file`, this process wasn't started by `node --test`, and each event names its own.
  constructor(file) {
    this.channel = new Channel("node:test");
    this.file = file;
    this.titles = [];
    this.begun = [];
    running(file);
    if (!file) this.channel.send({ narrowed: false });
    process.on("uncaughtExceptionMonitor", (error) => (this.crash = error));
    process.on("beforeExit", () => (this.ended = true));
    process.on("exit", (code) => this.channel.guard(() => this.exit(process.exitCode || code)));
  }

  onEvent(type, data) {
    if (type === "test:start") this.titles.splice(data.nesting, Infinity, data.name);
    else if (type === "test:dequeue") this.turnTo(data, [data.name]);
    else if (type === "test:complete") this.turnTo(data, []);
    else if (type === "test:plan" && !data.nesting) this.ended = true;
    else if (type === "test:pass" || type === "test:fail") this.result(type === "test:pass", data);
  }

  // `test:start` comes only with a test's result; these two events come as it really begins and ends.
  turnTo(data, names) {
    this.begun.splice(data.nesting, Infinity, ...names);
    running(this.begun.length ? this.fileOf(data) : undefined, this.begun);
  }

  fileOf({ file }) {
    return this.file || (file && file.startsWith("file:") ? fileURLToPath(file) : file) || process.argv[1];
  }

  result(passed, data) {
    const { name, nesting, skip, todo, details = {} } = data;
    const titles = [...this.titles.slice(0, nesting), name];
    const { error } = details;
    const cause = error && (error.cause === undefined ? error : error.cause);
    const kind = error && error.failureType;
    if (FILTERED.test(skip)) return;
    if (details.type === "suite" && !skip && (passed || kind === "subtestsFailed")) return;
    let status = passed ? "passed" : "failed";
    if (kind === "hookFailed" || kind === "cancelledByParent" || details.type === "suite") status = "error";
    if (skip || todo || skip === "" || todo === "") status = "skipped";
    this.channel.result(this.fileOf(data), titles, status, passed ? undefined : cause);
  }

  // To `node --test` a file is a test too: one that can't load fails, and a plain script passes.
  exit(code) {
    const { channel, file } = this;
    if (code && !channel.failed) channel.result(file || process.argv[1], [], "error", this.crash);
    else if (file && this.ended && !channel.count && isPlainScript(file)) channel.result(file, [], "passed");
    channel.close(Boolean(this.ended || (this.crash && code)));
  }
}

function isPlainScript(file) {
  const source = readFileSync(file, "utf8");
  return /assert|throw|exitCode/.test(source) && !source.includes("node:test");
}

module.exports = { install };
