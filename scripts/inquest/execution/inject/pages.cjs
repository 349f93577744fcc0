// Watches the pages that a process opens with Playwright, such as those of the project's own tests.
// Playwright's public `launch`, `newContext` and `newPage` are wrapped once the process loads it.
"use strict";

const Module = require("module");

const PLAYWRIGHT = /[\\/]playwright-core[\\/]index\.js$/;

function install(request) {
  const plan = { points: [], ...request.options.probe, ...request.options.pages, root: request.root };
  // `browse` watches its own pages, but knows nothing of the lines that an outer `trace` asks for.
  if (process.argv[1] === plan.driver && !plan.points.length) return;
  const { load } = Module.prototype;
  Module.prototype.load = function (file) {
    const result = load.apply(this, arguments);
    try {
      if (PLAYWRIGHT.test(file)) watchLaunches(this.exports, plan);
    } catch {} // The program runs on, unwatched.
    return result;
  };
}

// Run `action` on what the method resolves to. Nothing that goes wrong in it may reach the program.
function after(owner, name, action) {
  const original = owner[name];
  owner[name] = async function (...given) {
    const result = await original.apply(this, given);
    await Promise.resolve(result).then(action).catch(() => {});
    return result;
  };
}

function beforeClose(owner, action) {
  const { close } = owner;
  owner.close = async function (...given) {
    await action().catch(() => {});
    return close.apply(this, given);
  };
}

function watchLaunches(playwright, plan) {
  const { PageLog } = require("./page-log.cjs");
  const log = new PageLog([plan.folder, plan.events]);
  const unwatched = (why) => (log.write("unwatched", { why }), log.flush());
  for (const name of ["firefox", "webkit"])
    after(playwright[name], "launch", () => unwatched(`only Chromium's pages are watched, not those of ${name}`));
  if (!plan.maps) {
    const why = "the pages were not watched, which needs `inquest setup --browser`";
    return after(playwright.chromium, "launch", () => unwatched(why));
  }
  process.on("exit", () => log.flush());

  async function watchContext(context) {
    const watcher = new (require("./page-watcher.cjs").Watcher)(context, plan, log);
    after(context, "newPage", async (page) => {
      beforeClose(page, () => watcher.save());
      await watcher.attach(page);
    });
    beforeClose(context, () => watcher.save());
    await Promise.all(context.pages().map((page) => watcher.attach(page)));
    return watcher;
  }

  after(playwright.chromium, "launchPersistentContext", watchContext);
  after(playwright.chromium, "launch", (browser) => {
    const watchers = [];
    after(browser, "newContext", async (context) => watchers.push(await watchContext(context)));
    beforeClose(browser, () => Promise.all(watchers.map((watcher) => watcher.save())));
  });
}

module.exports = { install };
