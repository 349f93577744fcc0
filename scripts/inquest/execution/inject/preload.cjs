// Starts in each Node process of a run, and loads the plugins that `request.json` names.
// A plugin that fails is left out, and the program runs on.
"use strict";

function attempt(action) {
  try {
    action();
  } catch {}
}

attempt(() => {
  const request = require("./request.json");
  const { PATH = "" } = process.env;
  // A shim takes itself off the PATH before it starts the program.
  if (request.shims && !PATH.includes(request.shims)) process.env.PATH = `${request.shims}:${PATH}`;
  for (const name of request.node) attempt(() => require(`./${name}.cjs`).install(request));
});
