// Listens to Mocha's runner, beside whichever reporter the project chose.
"use strict";

const EventEmitter = require("events");
const { Channel, isFree, isNarrowed, isProgram, isWanted, running } = require("./channel.cjs");

// Mocha may be an ES module, which can't be wrapped, so its runner is caught at its first subscriber.
function install() {
  if (!isFree() || !isProgram(/\/_?mocha(\/|\.[cm]?js$|$)/)) return;
  running();
  const { once } = EventEmitter.prototype;
  EventEmitter.prototype.once = function (type) {
    if (type === "start" && this.suite && isFree()) {
      EventEmitter.prototype.once = once;
      const channel = new Channel("mocha");
      channel.guard(() => listen(this, channel));
    }
    return once.apply(this, arguments);
  };
}

function listen(runner, channel) {
  const report = (status) => (test, error) => {
    const file = test.file || (test.parent && test.parent.file);
    channel.guard(() => channel.result(file, test.titlePath(), test.type === "hook" ? "error" : status, error));
  };
  if (isNarrowed) prune(runner.suite);
  if (runner.isParallelMode && runner.isParallelMode()) channel.send({ narrowed: false });
  runner.on("pass", report("passed")).on("fail", report("failed")).on("pending", report("skipped"));
  runner.on("test", (test) => running(test.file, test.titlePath())).on("test end", () => running());
  runner.on("end", () => channel.close());
}

function prune(suite) {
  suite.tests = suite.tests.filter((test) => isWanted(test.file, test.titlePath()));
  suite.suites.forEach(prune);
}

module.exports = { install };
