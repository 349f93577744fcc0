// A Playwright Test reporter, which runs beside the project's own. Playwright loads the file that
// PW_TEST_REPORTER names, and takes what it exports for the reporter's class.
"use strict";

const { stripVTControlCharacters = String } = require("util");
const { Channel, isFree, isProgram } = require("./channel.cjs");

const STATUSES = { unexpected: "failed", flaky: "passed", expected: "passed", skipped: "skipped" };

module.exports = class Reporter {
  static install() {
    if (isFree() && isProgram(/playwright/) && !process.env.PW_TEST_REPORTER) process.env.PW_TEST_REPORTER = __filename;
  }

  constructor() {
    if (!isFree()) return;
    this.channel = new Channel("playwright");
    this.channel.send({ narrowed: false });
  }

  printsToStdio() {
    return false;
  }

  onBegin(_, suite) {
    this.suite = suite;
  }

  // An error outside any test, such as a file that can't be loaded.
  onError(error) {
    if (!this.channel || /No tests found/.test(error.message)) return;
    const file = error.location && error.location.file;
    this.channel.guard(() => this.channel.result(file, file ? [] : ["playwright"], "error", described(error)));
  }

  // Only now is it known what a test's retries came to.
  onEnd({ status }) {
    if (!this.channel) return;
    this.channel.guard(() => (this.suite ? this.suite.allTests() : []).forEach((test) => this.report(test)));
    this.channel.close(status === "passed" || status === "failed");
  }

  report(test) {
    if (!test.results.length) return;
    const [, project, , ...titles] = test.titlePath();
    const isExpectedFailure = test.outcome() === "expected" && test.expectedStatus === "failed";
    const status = isExpectedFailure ? "xfailed" : STATUSES[test.outcome()];
    const error = status === "failed" ? described(test.results[test.results.length - 1].error) : undefined;
    let file = test.parent; // A test's own location may be in a helper that declares it.
    while (file.parent.parent.parent) file = file.parent;
    this.channel.result(file.location.file, project ? [...titles, `[${project}]`] : titles, status, error);
  }
};

function described(error) {
  if (!error) return undefined;
  const text = stripVTControlCharacters(String(error.message || error.value));
  const found = /^(\w{0,60}Error): /.exec(text);
  return found ? { name: found[1], message: text.slice(found[0].length) } : { message: text };
}
