// At a time limit, SIGUSR1 opens this process's inspector. Let it take a free port, since several may be asked.
"use strict";

const DEFAULT_PORT = 9229;

function install() {
  if (process.debugPort === DEFAULT_PORT) process.debugPort = 0;
}

module.exports = { install };
