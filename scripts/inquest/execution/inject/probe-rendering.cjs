// Values as short text. All is read through the inspector, so nothing that could change the program is run.
"use strict";

const ITEMS = 12;
const STRING = 200;
const VARIABLES = 40;
const WRAPPER = /^(?:exports|require|module|jest|__filename|__dirname|__vi\w+)$/;
const LISTS = ["array", "typedarray"];

// The fields that a person looks for in Node's own big objects, by class.
const CHOSEN_FIELDS = {
  IncomingMessage: ["method", "url", "statusCode", "params", "query", "body"],
  ServerResponse: ["statusCode", "finished", "locals"],
  ClientRequest: ["method", "host", "path"],
  Socket: ["connecting", "_host", "_hadError"],
};
// Web classes keep their state out of sight, so these getters are asked. V8 refuses one with a side effect.
const CHOSEN_GETTERS = [
  [/^_?URL$/, ["href"]],
  [/^(?:_|Next)?Request$/, ["method", "url"]],
  [/^(?:_|Next)?Response$/, ["status", "url"]],
  [/^(?:HTML|SVG)\w*Element$/, ["id", "className", "value", "textContent"]],
];

function quoted(text) {
  return JSON.stringify(text.slice(0, STRING)) + (text.length > STRING ? `… (${text.length} long)` : "");
}

function joined(parts, size) {
  return [...parts, ...(size > parts.length ? [`… (${size} in all)`] : [])].join(", ");
}

// A preview is all that is read of a long list, a map or a set: V8 bounds it.
function previewed({ type, value, description, properties = [], entries, subtype }) {
  if (type === "string") return quoted(value ?? description);
  if (entries) {
    const texts = entries.map(({ key, value }) => (key ? `${previewed(key)} => ` : "") + previewed(value));
    return `${description} {${joined(texts, Number(/\d+/.exec(description)))}}`;
  }
  if (!properties.length) return value ?? description;
  const indexed = properties.filter(({ name }) => /^\d/.test(name)).slice(0, ITEMS);
  if (LISTS.includes(subtype)) return `[${joined(indexed.map(previewed), Number(/\((\d+)/.exec(description)[1]))}]`;
  return `{${properties.map((property) => `${property.name}: ${previewed(property)}`).join(", ")}}`;
}

function errorText(remote) {
  return String(remote.description ?? remote.value).split("\n")[0].slice(0, 1000);
}

function renderer(post) {
  const fields = ({ objectId }) =>
    post("Runtime.getProperties", { objectId, ownProperties: true, generatePreview: true }).result ?? [];

  function getter({ objectId }, name) {
    const functionDeclaration = `function () { return this.${name}; }`;
    const asked = { objectId, functionDeclaration, throwOnSideEffect: true, silent: true };
    const { result, exceptionDetails } = post("Runtime.callFunctionOn", asked);
    return { name, value: exceptionDetails ? undefined : result };
  }

  // An object's fields, the public ones first, or the few that matter in a class that is known.
  function shownFields(remote) {
    const own = fields(remote).filter((field) => field.enumerable);
    const isPublic = ({ name, symbol }) => !symbol && !name.startsWith("_");
    const isSet = ({ value }) => value && value.type !== "undefined" && value.subtype !== "null" && value.value !== "";
    const named = (name) => own.find((field) => field.name === name) ?? {};
    if (Object.hasOwn(CHOSEN_FIELDS, remote.className) && isSet(named("_events")))
      return CHOSEN_FIELDS[remote.className].map(named).filter(isSet);
    const [, getters = []] = CHOSEN_GETTERS.find(([pattern]) => pattern.test(remote.className)) ?? [];
    const asked = own.some(isPublic) ? [] : getters.map((name) => getter(remote, name)).filter(isSet);
    return asked.length ? asked : [...own.filter(isPublic), ...own.filter((field) => !isPublic(field))];
  }

  function render(remote, depth = 3) {
    const { type, subtype, description, className, preview } = remote;
    if (type === "string") return quoted(remote.value);
    if (type === "function") return "<function>";
    if (type !== "object" || subtype === "null") return description ?? String(remote.value);
    if (subtype === "error") return errorText(remote);
    const isList = LISTS.includes(subtype);
    if (subtype && !isList) return preview?.entries ? previewed(preview) : description;
    if (!depth || (isList && /\(\d{3,}\)/.test(description))) return preview ? previewed(preview) : description;
    const own = shownFields(remote);
    const parts = [];
    for (const { name, value } of own.slice(0, ITEMS)) {
      if (parts.join().length > 100 * depth) break;
      parts.push((isList ? "" : `${name}: `) + (value ? render(value, depth - 1) : "<getter>"));
    }
    const body = joined(parts, own.length);
    return isList ? `[${body}]` : `${className === "Object" ? "" : `${className} `}{${body}}`;
  }

  // From the innermost block out to the function, then what it closes over. Inner names hide outer ones.
  function variables(frame, wanted = () => true) {
    const values = new Map();
    const inFunction = frame.scopeChain.some(({ type }) => type === "local");
    for (const { type, object } of frame.scopeChain) {
      if (type === "global" || (inFunction && ["module", "script"].includes(type))) break;
      const outer = !frame.functionName || !["local", "block", "catch"].includes(type);
      for (const { name, value } of fields(object)) {
        if (!value || values.has(name) || WRAPPER.test(name) || !wanted(name)) continue;
        if (values.size < VARIABLES && !(outer && value.type === "function")) values.set(name, render(value));
      }
    }
    const isInstance = frame.this.type === "object" && frame.functionName && frame.this.className !== "global";
    if (isInstance && wanted("this")) values.set("this", render(frame.this, 2));
    return Object.fromEntries(values);
  }

  function evaluate({ callFrameId }, expression) {
    const limits = { throwOnSideEffect: true, timeout: 1000, silent: true };
    const asked = { callFrameId, expression, generatePreview: true, objectGroup: "backtrace", ...limits };
    return post("Debugger.evaluateOnCallFrame", asked);
  }

  const hung = new Set();

  function watch(frame, expression) {
    const { result, exceptionDetails } = hung.has(expression) ? {} : evaluate(frame, expression);
    if (result) return exceptionDetails ? `<${errorText(result)}>` : render(result);
    hung.add(expression);
    return "<timed out>";
  }

  return { render, variables, watch };
}

module.exports = { errorText, renderer };
