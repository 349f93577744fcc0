// `node stacks-client.cjs PORT` prints the stacks of the Node process whose inspector is on that port, as JSON.
// An idle process has no stack, so the callbacks of the timers and handles that keep it alive are listed too.
"use strict";

const { once } = require("events");
const http = require("http");
const { Script } = require("./probe-scripts.cjs");

const MOST_CALLBACKS = 50;
const TIMER_PROTOTYPE = "(() => { const t = setTimeout(() => {}); clearTimeout(t); return Object.getPrototypeOf(t); })()";

// Runs in the process, on the list of its timers. Returns names and callbacks in turn.
function pendingCallbacks() {
  const timers = this.filter((timer) => !timer._destroyed && timer._onTimeout && timer.hasRef());
  const pending = timers.map((timer) => [`pending ${timer._repeat ? "interval" : "timer"}`, timer._onTimeout]);
  for (const handle of process._getActiveHandles()) {
    for (const event of ["request", "connection", "message", "data", "exit", "close", "change"]) {
      const name = `open ${handle.constructor.name}, on '${event}'`;
      for (const listener of handle.listeners?.(event) ?? []) pending.push([name, listener]);
    }
  }
  return pending.flat();
}

// The inspector's protocol, over just enough of a WebSocket: it sends each message as one frame.
class Inspector {
  constructor(socket, onEvent) {
    this.socket = socket;
    this.answers = [];
    let data = Buffer.alloc(0);
    socket.on("data", (chunk) => {
      data = Buffer.concat([data, chunk]);
      while (data.length >= 10) {
        const short = data[1] & 127;
        const start = { 126: 4, 127: 10 }[short] ?? 2;
        const end = start + (short < 126 ? short : short === 126 ? data.readUInt16BE(2) : data.readUInt32BE(6));
        if (data.length < end) return;
        const message = JSON.parse(data.subarray(start, end));
        data = data.subarray(end);
        if (message.id) this.answers[message.id - 1](message.result ?? {});
        else onEvent(message);
      }
    });
  }

  post(method, params) {
    return new Promise((resolve) => {
      const body = Buffer.from(JSON.stringify({ id: this.answers.push(resolve), method, params }));
      const size = body.length < 126 ? [128 + body.length] : [254, body.length >> 8, body.length & 255];
      this.socket.write(Buffer.concat([Buffer.from([129, ...size, 0, 0, 0, 0]), body]));
    });
  }
}

async function connect(port, onEvent) {
  const address = { host: "127.0.0.1", port, agent: false };
  const [listing] = await once(http.get({ ...address, path: "/json/list" }), "response");
  let text = "";
  for await (const chunk of listing) text += chunk;
  const headers = { Connection: "Upgrade", Upgrade: "websocket", "Sec-WebSocket-Key": "A".repeat(22) + "==" };
  const [, socket] = await once(http.get({ ...address, path: `/${JSON.parse(text)[0].id}`, headers }), "upgrade");
  return new Inspector(socket, onEvent);
}

async function callbacksOf(inspector) {
  const { result } = await inspector.post("Runtime.evaluate", { expression: TIMER_PROTOTYPE });
  const { objects } = await inspector.post("Runtime.queryObjects", { prototypeObjectId: result.objectId });
  const call = { objectId: objects.objectId, functionDeclaration: String(pendingCallbacks) };
  const properties = ({ objectId }) => inspector.post("Runtime.getProperties", { objectId, ownProperties: true });
  const list = await properties((await inspector.post("Runtime.callFunctionOn", call)).result);
  const values = list.result.filter(({ name }) => name !== "length").map(({ value }) => value);
  const callbacks = [];
  for (let at = 0; at < Math.min(values.length, 2 * MOST_CALLBACKS); at += 2) {
    const { result: own, internalProperties = [] } = await properties(values[at + 1]);
    const location = internalProperties.find(({ name }) => name === "[[FunctionLocation]]")?.value.value;
    const functionName = own.find(({ name }) => name === "name")?.value?.value;
    if (location) callbacks.push([values[at].value, { location, functionName }]);
  }
  return callbacks;
}

async function main(port) {
  const parsed = new Map();
  const scripts = new Map();
  let onPause;
  const paused = new Promise((resolve) => (onPause = resolve));
  const inspector = await connect(port, ({ method, params }) => {
    if (method === "Debugger.scriptParsed") parsed.set(params.scriptId, params);
    if (method === "Debugger.paused") onPause(params.callFrames);
  });

  function framesOf({ location, functionName }) {
    const script = parsed.get(location.scriptId);
    if (!script?.url || script.url.startsWith("node:")) return [];
    if (!scripts.has(script)) scripts.set(script, new Script(script));
    const origin = scripts.get(script).origin(location);
    return origin ? [{ ...origin, function: functionName || "<anonymous>" }] : [];
  }

  function print(name, callFrames) {
    const frames = callFrames.slice(0, 100).flatMap(framesOf);
    if (frames.length) console.log(JSON.stringify({ name, frames }));
    return frames.length > 0;
  }

  await inspector.post("Debugger.enable");
  await inspector.post("Debugger.pause");
  // An idle process pauses only once it has something to run.
  const nudge = setTimeout(() => inspector.post("Runtime.evaluate", { expression: "0" }), 300);
  const callFrames = await paused;
  clearTimeout(nudge);
  if (print("main thread", callFrames)) return;
  for (const [name, frame] of await callbacksOf(inspector)) print(name, [frame]);
}

main(Number(process.argv[2])).finally(() => process.exit());
