// A script that a page has loaded, and the way between its positions and those of the project's files.
"use strict";

const { readFileSync, readdirSync } = require("fs");
const path = require("path");
const { fileURLToPath } = require("url");

const MOST_FILES = 100_000;
const NOT_SEARCHED = /^(?:\..*|node_modules|venv|site-packages|__pycache__|target)$/;
const MARKUP = /\.(?:html?|jinja2?|j2|njk|ejs|erb|hbs|twig|liquid|php|cshtml|tmpl|gohtml|astro)$/i;
const LIBRARY = /node_modules|\/@(?:vite|react-refresh|id)\b|\[turbopack\]|webpack\/(?:runtime|bootstrap)/;
const FRAMEWORK = /\/_next\/static\/(?:chunks\/(?:webpack|main|polyfills|react-refresh|app-pages-|turbopack-)|development\/)/;
// What a development server wraps in a script, and which has none of the project's code.
const ASSET = /\.(?:css|s[ac]ss|less|styl|json|svg|png|jpe?g|gif|webp)(?:[?#]|$)/;
const LOOPBACK = /^(?:https?|wss?):\/\/(?:[^/@]*@)?(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])(?::\d+)?(?:[/?#]|$)/;

// Whether an address leads to another machine. It must be in the form that `URL` gives.
const isRemote = (url) => /^(?:https?|wss?):/.test(url) && !LOOPBACK.test(url);

const plain = (text) => text.replace(/^\ufeff/, "").replace(/\r\n/g, "\n").trimEnd();
const linesBefore = (text, offset) => text.slice(0, offset).split("\n").length - 1;

// Vite's map of a plain script holds the text with its imports rewritten, each on its own line.
function isSameSource(own, mapped) {
  const [lines, others] = [own.split("\n"), plain(mapped).split("\n")];
  return lines.length === others.length && others.every((line, at) => line === lines[at] || /\b(?:import|from)\b/.test(line));
}

function read(file) {
  try {
    return plain(readFileSync(file, "utf8"));
  } catch {
    return "";
  }
}

function partsOf(url) {
  const bare = url.replace(/[?#].*/, "");
  try {
    return decodeURIComponent(bare).split(/[\\/]/);
  } catch {
    return bare.split(/[\\/]/);
  }
}

// The project's files. A server may put any of them at any address, so they are known by name and content.
class ProjectFiles {
  constructor(root) {
    this.root = root;
  }

  get all() {
    if (this.files) return this.files;
    this.files = [];
    for (const folders = [this.root]; folders.length && this.files.length < MOST_FILES; ) {
      const folder = folders.shift();
      try {
        for (const entry of readdirSync(folder, { withFileTypes: true })) {
          if (!entry.isDirectory()) this.files.push(path.join(folder, entry.name));
          else if (!NOT_SEARCHED.test(entry.name)) folders.push(path.join(folder, entry.name));
        }
      } catch {}
    }
    return this.files;
  }

  // The files with the address's last name, as {file, shared, isWhole}: those that share most of its path first.
  named(url) {
    const wanted = partsOf(url).reverse();
    const found = this.all.filter((file) => file.endsWith(path.sep + wanted[0])).map((file) => {
      const own = path.relative(this.root, file).split(path.sep).reverse();
      const differs = own.findIndex((part, at) => part !== wanted[at]);
      return { file, shared: differs < 0 ? own.length : differs, isWhole: differs < 0 };
    });
    return found.sort((one, other) => other.shared - one.shared);
  }

  // The file behind a map's source. It `isStale` if the map was made from another version of it.
  ofSource(url, content) {
    const named = LIBRARY.test(url) ? [] : this.named(url);
    const same = content == null ? undefined : named.find(({ file }) => isSameSource(read(file), content));
    const likely = same ?? named.find(({ isWhole, shared }) => isWhole || shared > 1);
    return { file: likely?.file, isStale: Boolean(likely && !same && content != null) };
  }

  // The file that holds a script with no map, and its line on which the script begins, from 0.
  // A template may have filled in some lines, and then the longest that is left shows the place.
  holding(url, source, isInline) {
    const text = source.replace(/\r\n/g, "\n");
    const markup = isInline ? this.all.filter((file) => MARKUP.test(file)) : [];
    const files = [...this.named(url.replace(/\/(?:[?#].*)?$/, "/index.html")).map(({ file }) => file), ...markup];
    const lines = text.split("\n").map((line) => line.trim()).filter((line) => line.length >= 20);
    const anchors = isInline ? lines.sort((one, other) => other.length - one.length).slice(0, 5) : [];
    const contents = files.map(read);
    for (const anchor of [plain(text), ...anchors].filter(Boolean)) {
      const at = contents.findIndex((content) => content.includes(anchor));
      if (at < 0) continue;
      const line = linesBefore(contents[at], contents[at].indexOf(anchor)) - linesBefore(text, text.indexOf(anchor));
      return { file: files[at], line };
    }
  }
}

class PageScript {
  // `page` has `post`, `fetch`, `files`, `gap`, `isOwnSite` and `maps`, which is the source map library.
  constructor({ scriptId, url, sourceMapURL, startLine, startColumn, endLine }, page) {
    Object.assign(this, { id: scriptId, url, sourceMapURL, startLine, endLine, page });
    this.isInline = startLine > 0 || startColumn > 0;
    this.isLibrary = !url || LIBRARY.test(url) || FRAMEWORK.test(url) || ASSET.test(url) || !page.isOwnSite(url);
    this.sources = new Map(); // From the map's name for a source to the project's file.
  }

  // Must be awaited before any other method. A script is read only when a place in it is needed.
  load() {
    return (this.loading ??= this.isLibrary ? Promise.resolve() : this.read().catch(() => {}));
  }

  async text() {
    this.source ??= this.page.post("Debugger.getScriptSource", { scriptId: this.id });
    return (await this.source).scriptSource ?? "";
  }

  async read() {
    const { files, gap, maps } = this.page;
    const source = this.sourceMapURL ? undefined : await this.text();
    let map = this.sourceMapURL && (await this.readMap().catch(() => ""));
    if (!map) {
      this.home = files.holding(this.url, source ?? (await this.text()), this.isInline);
      map = this.home && read(`${this.home.file}.map`); // A build may write a map and not name it.
    }
    if (!map) {
      const isBuilt = !this.isInline && /^(?:https?|file):/.test(this.url) && (!this.home || /[^\n]{500}/.test(await this.text()));
      if (isBuilt) gap(`${partsOf(this.url).pop()} has no source map`);
      return;
    }
    this.map = new maps.AnyMap(map, this.url.replace(/[?#].*/, ""));
    this.map.resolvedSources.forEach((name, at) => {
      const { file, isStale } = files.ofSource(name, this.map.sourcesContent?.[at]);
      if (file) this.sources.set(name, file);
      if (isStale) this.page.stale(file);
    });
  }

  // Only a map that is inside the script, or on the script's own site, is read.
  async readMap() {
    const inline = /^data:[^,]*?(;base64)?,/.exec(this.sourceMapURL);
    if (inline) {
      const data = this.sourceMapURL.slice(inline[0].length);
      return inline[1] ? Buffer.from(data, "base64").toString() : decodeURIComponent(data);
    }
    const [script, map] = [new URL(this.url), new URL(this.sourceMapURL, this.url)];
    if (map.protocol !== script.protocol || map.host !== script.host) return "";
    return map.protocol === "file:" ? read(fileURLToPath(map)) : this.page.fetch(map.href);
  }

  holds(file) {
    return this.map ? [...this.sources.values()].includes(file) : this.home?.file === file;
  }

  // The project's {file, line} for a position, or nothing for a library's or a compiler's code.
  origin({ lineNumber, columnNumber }) {
    if (!this.map) return this.home && { file: this.home.file, line: this.home.line + lineNumber - this.startLine + 1 };
    const { originalPositionFor, LEAST_UPPER_BOUND } = this.page.maps;
    const place = { line: lineNumber - this.startLine + 1, column: Math.max(columnNumber, 0) };
    let found = originalPositionFor(this.map, place);
    if (!found.source) found = originalPositionFor(this.map, { ...place, bias: LEAST_UPPER_BOUND });
    const file = this.sources.get(found.source);
    return file && { file, line: found.line };
  }

  async positionAt(offset) {
    const before = (await this.text()).slice(0, offset).split("\n");
    return { lineNumber: this.startLine + before.length - 1, columnNumber: before.pop().length };
  }

  // The first position at which V8 can stop on a line of the project's.
  async positionOf(file, line) {
    const starts = new Map(); // For each row that has a part of the line, its first column there.
    if (!this.map) starts.set(line - 1 - this.home.line + this.startLine, 0);
    else
      this.page.maps.eachMapping(this.map, ({ source, originalLine, generatedLine, generatedColumn }) => {
        const row = this.startLine + generatedLine - 1;
        if (originalLine === line && this.sources.get(source) === file && !starts.has(row)) starts.set(row, generatedColumn);
      });
    for (const [row, column] of starts) {
      if (row < this.startLine || row > this.endLine) continue;
      const at = (lineNumber, columnNumber) => ({ scriptId: this.id, lineNumber, columnNumber });
      const asked = { start: at(row, column), end: at(row + 1, 0) };
      const { locations = [] } = await this.page.post("Debugger.getPossibleBreakpoints", asked);
      const stop = locations.find((place) => this.origin(place)?.line === line && this.origin(place).file === file);
      if (stop) return stop;
    }
  }

  // From the names that a minifier gave in a scope to the source's. Inner functions reuse its short names,
  // so of a name's uses the one inside the fewest brackets decides.
  async sourceNames({ startLocation: start, endLocation: end }) {
    const names = new Map();
    if (!this.map?.names.length || !start) return names;
    const rows = (await this.text()).split("\n");
    const segments = this.page.maps.decodedMappings(this.map);
    const depths = new Map();
    let depth = 0;
    for (let row = start.lineNumber; row <= end.lineNumber; row++) {
      const text = rows[row - this.startLine] ?? "";
      let at = row === start.lineNumber ? start.columnNumber : 0;
      for (const [column, , , , name] of segments[row - this.startLine] ?? []) {
        if (column < at || name === undefined || (row === end.lineNumber && column >= end.columnNumber)) continue;
        for (; at < column; at++) depth += "([{".includes(text[at]) - ")]}".includes(text[at]);
        const [word] = /^[\w$]{0,3}(?![\w$])/.exec(text.slice(column, column + 4)) ?? [];
        const isProperty = text[column - 1] === "." && text[column - 2] !== ".";
        if (!word || isProperty || depths.get(word) <= depth) continue;
        depths.set(word, depth);
        names.set(word, this.map.names[name]);
      }
    }
    return names;
  }

  // The source's name for a function that a minifier has renamed.
  async functionName(name, { lineNumber, columnNumber }) {
    if (!name || name.length > 3 || !this.map) return name;
    const row = (await this.text()).split("\n")[lineNumber - this.startLine] ?? "";
    const column = row.lastIndexOf(name, columnNumber + "async function ".length * /^(?:async|function)/.test(row.slice(columnNumber)));
    const place = { line: lineNumber - this.startLine + 1, column: Math.max(column, 0) };
    return (Math.abs(columnNumber - column) < 20 && this.page.maps.originalPositionFor(this.map, place).name) || name;
  }
}

module.exports = { LOOPBACK, PageScript, ProjectFiles, isRemote };
