// For `profile`: starts the thread that samples this process, and waits for its last row before the exit.
"use strict";

const path = require("path");
const { Worker, isMainThread } = require("worker_threads");

const [STARTED, FINISHED] = [0, 1];
const PATIENCE = 20000;

function install(request) {
  // The parent of `node --test` runs no test, and a debugger can make it abort.
  if (!isMainThread || process.execArgv.includes("--test")) return;
  // The heap's sampler would charge an inlined function's objects to its caller.
  if (request.options.profile.memory) {
    const hasMaglev = parseFloat(process.versions.v8) >= 11.3;
    require("v8").setFlagsFromString(`--no-turbo-inlining${hasMaglev ? " --no-maglev-inlining" : ""}`);
  }
  const flags = new Int32Array(new SharedArrayBuffer(8));
  const workerData = { ...request.options.profile, flags, pid: process.pid };
  const worker = new Worker(path.join(__dirname, "profile-sampler.cjs"), { workerData, env: {}, execArgv: [] });
  worker.on("error", () => {});
  worker.unref();
  if (Atomics.wait(flags, STARTED, 0, PATIENCE) === "timed-out") return;
  process.on("exit", () => {
    worker.postMessage("finish");
    Atomics.wait(flags, FINISHED, 0, PATIENCE);
  });
}

module.exports = { install };
