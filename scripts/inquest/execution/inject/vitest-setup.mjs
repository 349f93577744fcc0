// Tells the observer, inside a Vitest worker, which test is running.
import { createRequire } from "node:module";

const { running } = createRequire(import.meta.url)("./channel.cjs");
const state = globalThis.__vitest_worker__;
const titlesOf = (task) => (task && !task.filepath ? [...titlesOf(task.suite), task.name] : []);
let { current } = state;

running();
Object.defineProperty(state, "current", {
  configurable: true,
  get: () => current,
  set(task) {
    current = task;
    if (task && task.type === "test") running(task.file.filepath, titlesOf(task).filter(Boolean));
    else running();
  },
});
