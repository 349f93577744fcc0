// A script that V8 has compiled, and the way between its positions and those of its sources.
"use strict";

const { readFileSync, realpathSync } = require("fs");
const path = require("path");
const { unescape } = require("querystring");
const { fileURLToPath } = require("url");

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// Under `next dev`, webpack evaluates each module under such a name, with its layer in brackets.
const BUNDLED = /^webpack-internal:\/\/\/(?:\([^)]*\)\/)?/;

const isFile = (url) => url.startsWith("file:") || path.isAbsolute(url);

function fileOf(url, folder = "") {
  const bare = url.replace(/^webpack:\/\/[^/]*\//, "").replace(BUNDLED, "");
  const file = bare.startsWith("file:") ? fileURLToPath(bare) : path.resolve(folder, bare);
  try {
    return realpathSync(file);
  } catch {
    return file;
  }
}

function numbersIn(segment) {
  const numbers = [];
  let [value, shift] = [0, 0];
  for (const letter of segment) {
    const digit = DIGITS.indexOf(letter);
    value += (digit & 31) << shift;
    shift += 5;
    if (digit < 32) {
      numbers.push(value & 1 ? -(value >>> 1) : value >>> 1);
      [value, shift] = [0, 0];
    }
  }
  return numbers;
}

// For each generated line, its segments as {column, file, line}. Node's own SourceMap only looks one way.
function readMap(url, file) {
  const inline = /^data:[^,]*base64,/.exec(url);
  const home = inline ? file : fileOf(url.startsWith("file:") ? url : unescape(url), path.dirname(file));
  const map = JSON.parse(inline ? Buffer.from(url.slice(inline[0].length), "base64") : readFileSync(home));
  if (!map.sections) return decoded(map, home);
  // Turbopack joins its modules' maps, each with the position at which it starts.
  const [files, rows] = [[], []];
  for (const { offset, map: section } of map.sections) {
    const part = decoded(section, home);
    files.push(...part.files);
    part.rows.forEach((row, at) => {
      const moved = at ? row : row.map((segment) => ({ ...segment, column: segment.column + offset.column }));
      rows[offset.line + at] = [...(rows[offset.line + at] ?? []), ...moved];
    });
  }
  return { files, rows };
}

function decoded(map, home) {
  const folder = path.resolve(path.dirname(home), map.sourceRoot || "");
  const files = map.sources.map((source) => fileOf(source, folder));
  let [source, line] = [0, 0];
  const rows = map.mappings.split(";").map((row) => {
    let column = 0;
    return row.split(",").flatMap((segment) => {
      const steps = numbersIn(segment);
      column += steps[0] || 0;
      if (steps.length < 4) return [];
      source += steps[1];
      line += steps[2];
      return [{ column, file: files[source], line: line + 1 }];
    });
  });
  return { files, rows };
}

class Script {
  constructor({ scriptId, url, sourceMapURL }, post) {
    this.id = scriptId;
    this.post = post;
    this.file = fileOf(url);
    try {
      this.map = sourceMapURL ? readMap(sourceMapURL, this.file) : null;
    } catch {
      this.map = null; // Missing or damaged: the script stands for itself.
    }
    this.files = [this.file, ...(this.map?.files ?? [])];
  }

  // The source's {file, line} for a position, or nothing for code that a compiler added.
  origin({ lineNumber, columnNumber }) {
    if (!this.map) return { file: this.file, line: lineNumber + 1 };
    const row = this.map.rows[lineNumber] ?? [];
    const segment = row.filter(({ column }) => column <= columnNumber).pop() ?? row[0];
    return segment && { file: segment.file, line: segment.line };
  }

  // The first position at which V8 can stop on a source's line.
  positionOf(file, line) {
    if (!this.map?.files.includes(file)) return this.stops(line - 1, line)[0];
    const isThere = (place) => place?.file === file && place.line === line;
    const rows = this.map.rows.flatMap((row, number) => (row.some(isThere) ? [number] : []));
    return rows.flatMap((row) => this.stops(row, row + 1)).find((stop) => isThere(this.origin(stop)));
  }

  // V8 gives at most a thousand at a time.
  stops(firstLine, endLine) {
    const at = (lineNumber, columnNumber) => ({ scriptId: this.id, lineNumber, columnNumber });
    const end = endLine === undefined ? undefined : at(endLine, 0);
    const found = [];
    for (let start = at(firstLine, 0); ; ) {
      const { locations = [] } = this.post("Debugger.getPossibleBreakpoints", { start, end });
      found.push(...locations);
      if (locations.length < 1000) return found;
      start = at(locations[999].lineNumber, locations[999].columnNumber + 1);
    }
  }

  // The words in a function's list of parameters, which is where V8 says that the function is.
  parameters({ lineNumber, columnNumber }) {
    this.lines ??= this.post("Debugger.getScriptSource", { scriptId: this.id }).scriptSource.split("\n");
    const text = this.lines.slice(lineNumber, lineNumber + 20).join(" ").slice(columnNumber, columnNumber + 1000);
    return text.split(/\)\s*[{:]|=>/)[0].match(/[\p{L}\p{N}_$]+/gu) ?? [];
  }
}

module.exports = { BUNDLED, Script, isFile };
