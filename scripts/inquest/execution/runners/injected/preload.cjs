// Starts in each Node process of a run, and attaches a listener to whichever test runner turns up.
"use strict";

if (process.env.INQUEST_CHANNEL && require("worker_threads").isMainThread) {
  const isOurs = require("fs").realpathSync(process.env.INQUEST_CHANNEL) === require("fs").realpathSync(__dirname);
  for (const runner of isOurs ? ["node-test", "jest", "vitest", "mocha"] : []) require(`./${runner}.cjs`).attach();
}
