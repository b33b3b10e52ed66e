// Loads a submission with Node's own `require` or `import`, and finds its function.
//
// A module keeps to itself the names that it does not export. So the run's own copy of the source
// gets one more statement, on its first line, which hands them over.
"use strict";
const fs = require("fs");
const path = require("path");
const vm = require("vm");
const { createRequire } = require("module");

class NoSuchFunction extends ReferenceError {}

function compiles(body) {
  try {
    return Boolean(vm.compileFunction(body, ["exports", "require", "module", "__filename", "__dirname"]));
  } catch {
    return false;
  }
}

/** Node's rule: the extension, then the nearest package.json, and then the syntax. */
function isModule(file, source) {
  if (/\.[cm]js$/.test(file)) return file.endsWith(".mjs");
  for (let folder = file; folder !== path.dirname(folder); ) {
    folder = path.dirname(folder);
    try {
      return JSON.parse(fs.readFileSync(path.join(folder, "package.json"))).type === "module" || !compiles(source);
    } catch {
      // There is none in this folder.
    }
  }
  return !compiles(source);
}

/** Whether some lines are whole statements. What is compiled here is never run. */
function isComplete(lines) {
  const script = lines
    .replace(/\bimport\.meta\b/g, "meta")
    .replace(/\bimport\b\s*([^"';()]*\bfrom\s*)?("[^"]*"|'[^']*')(\s*with\s*\{[^}]*\})?/g, "")
    .replace(/\bexport\s*(\{[^}]*\}|\*[^"']*(?=from))(\s*from\s*("[^"]*"|'[^']*'))?/g, "")
    .replace(/\bexport\s+default\b/g, "value =")
    .replace(/\bexport\b/g, "");
  return compiles(lines) || compiles(`async () => {${script}\n}`);
}

/** The top-level statements: a line starts one if all that is before it is complete. */
function statementsOf(source) {
  const statements = [""];
  for (const line of source.split(/(?<=\n)/)) {
    const last = statements.at(-1);
    const mayStart = /^\s*(?!(else|catch|finally|instanceof|in)\b)[A-Za-z_$]/.test(line) || /;\s*$/.test(last) && /^\s*[([]/.test(line);
    if (mayStart && isComplete(last)) statements.push("");
    statements[statements.length - 1] += line;
  }
  return statements;
}

/** Under `debug --wrap` the source is the build's own, which must not be changed. */
function ownCopy(file) {
  const build = path.dirname(__dirname);
  if (!file.startsWith(build + path.sep)) return file;
  const copy = fs.mkdtempSync(path.join(require("os").tmpdir(), "function-"));
  process.on("exit", () => fs.rmSync(copy, { recursive: true }));
  fs.cpSync(build, copy, { recursive: true });
  return path.join(copy, path.relative(build, file));
}

class Submission {
  constructor(file, name, settled) {
    Object.assign(this, { file: ownCopy(file), name, settled, tries: 0, builtIn: globalThis[name] });
    this.original = fs.readFileSync(file, "utf8");
    this.source = this.original.replace(/^#!/, "//");
    this.require = createRequire(this.file);
    this.isModule = isModule(this.file, this.source);
    // Our statement would put the source's own "use strict" out of effect. Only strict code refuses `with`.
    this.isStrict = !this.isModule && this.source.includes("use strict") && !compiles(`${this.source}\n;with ({});`);
    const classes = Array.from(this.source.matchAll(/\bclass\s+([\p{ID_Continue}$]+)/gu), (match) => match[1]);
    this.names = [...new Set(["Solution", name, ...classes])].filter((one) => compiles(`"use strict"; () => { let ${one}; }`) && one !== "await");
  }

  write(text) {
    fs.rmSync(this.file);
    fs.writeFileSync(this.file, text);
  }

  /** Runs `body` as the top level. The names that it defined can be read even if it then failed. */
  async run(body) {
    const state = { getters: {} };
    Object.defineProperty(globalThis, "__judge", { value: state, configurable: true });
    const getters = this.names.map((one) => `${one}: () => ${one}`);
    this.write(`${this.isStrict ? '"use strict";' : ""}__judge.getters = {${getters}};${body}`);
    try {
      if (this.isModule) {
        // Node evaluates a module once for each URL.
        const query = this.tries++ ? `?try=${this.tries}` : "";
        state.exports = await this.settled(import(require("url").pathToFileURL(this.file) + query));
      } else {
        delete this.require.cache[this.require.resolve(this.file)];
        state.exports = this.require(this.file);
      }
    } catch (error) {
      state.failure = { error };
    }
    this.write(this.original);
    return state;
  }

  /** Loads the source again without each top-level statement that fails, as one that reads input does. */
  async runForgiving() {
    const blank = (text) => text.replace(/[^\n]/g, "");
    // A trial call that is only printed could be slow.
    const isTrial = (text) => /^\s*console\.\w+\(.*\);?\s*(\/\/.*\s*)*$/.test(text) && text.includes(`${this.name}(`);
    let statements;
    if (this.source.split("\n").some((line) => line.startsWith("console") && isTrial(line))) {
      statements = statementsOf(this.source).map((text) => (isTrial(text) && !/;\s*\w/.test(text) ? blank(text) : text));
    }
    const first = await this.run(statements?.join("") ?? this.source);
    if (!first.failure) return [first];
    statements ??= statementsOf(this.source);
    // Imports come before all else, so the one that failed is found by trying each alone.
    if (this.isModule && !Object.keys(first.getters).length) {
      for (const [at, text] of statements.entries()) {
        if (/^\s*import[\s{*"']/.test(text) && (await this.run(`${text}\n;export {};`)).failure) statements[at] = blank(text);
      }
    }
    // Without its imports, a module could pass for a script.
    const ending = this.isModule ? "\n;export {};" : "";
    for (let tries = statements.length; tries >= 0; tries--) {
      const state = await this.run(statements.map((text, at) => `;__judge.at = ${at};${text}`).join("") + ending);
      if (!state.failure) return [state, first];
      if (state.at === undefined) break;
      statements[state.at] = blank(statements[state.at]);
    }
    return [first];
  }

  /** Whether a value is a function of the submission's, and not a built-in or a library's. */
  isOwn(value) {
    if (typeof value !== "function" || value === this.builtIn) return false;
    if (this.source.includes(Function.prototype.toString.call(value))) return true;
    for (const [, library] of this.source.matchAll(/\b(?:require\s*\(|from)\s*["']([^."'][^"'\n]*)/g)) {
      try {
        const exported = this.require(library);
        if (exported === value || exported[this.name] === value || exported.default === value) return false;
      } catch {
        // It is not installed, so nothing came from it.
      }
    }
    return [Math, Number, Object, Array, String, JSON].every((holder) => holder[this.name] !== value);
  }

  /** The method that a class or an object has for the task, if any. */
  methodOf(owner) {
    const { name } = this;
    const isWritten = (method) => this.isOwn(method) && !/\[native code\]\s*\}$/.test(Function.prototype.toString.call(method));
    if (isWritten(owner?.prototype?.[name])) {
      return { owner, length: owner.prototype[name].length, call: (...all) => new owner()[name](...all) };
    }
    const method = owner?.[name];
    if (Object.hasOwn(owner ?? {}, name) ? this.isOwn(method) : isWritten(method)) {
      return { owner, length: method.length, call: method.bind(owner) };
    }
    return undefined;
  }

  /** The function that one run of the top level defined for the task. `count` is the number of its arguments. */
  find({ getters, exports }, count) {
    const read = (one) => {
      try {
        return getters[one]();
      } catch {
        return undefined;
      }
    };
    const fits = (candidate) => candidate.length === count;
    const plain = (value) => (this.isOwn(value) ? { length: value.length, call: value } : undefined);
    const whole = this.isModule ? exports?.default : exports;
    const likeliest = [read("Solution"), exports?.Solution, exports, whole]
      .filter((owner, at) => at < 2 || typeof owner !== "function" || owner.name === "Solution")
      .map((owner) => this.methodOf(owner));
    const candidates = [...likeliest, plain(read(this.name))].filter(Boolean);
    // Other classes' methods are helpers if any of these is there.
    const first = candidates.find((one) => one.owner?.name === "Solution");
    if (first && !fits(first)) return (candidates.find(fits) ?? first).call;
    if (candidates.length) return candidates[0].call;
    // A function that is the whole export has no name, or the one that Node gave it.
    if (["", "default"].includes(whole?.name) && plain(whole) && !this.methodOf(whole)) return whole;

    const methods = [...new Set([whole, ...this.names.map(read)])].map((owner) => this.methodOf(owner)).filter(Boolean);
    const fitting = methods.some(fits) ? methods.filter(fits) : methods;
    const derived = fitting.filter((one) => !fitting.some((other) => other.owner.prototype instanceof one.owner));
    if (derived.length <= 1) return derived[0]?.call;
    const listed = derived.map((one) => one.owner.name).join(" and ");
    throw new NoSuchFunction(`${listed} each have a method called ${this.name}; put the one to call in a class Solution`);
  }
}

/** Gives what the top level first threw, if anything, and a way to find the function. `settled` waits for a promise. */
async function load(file, name, isForgiving, settled) {
  const submission = new Submission(file, name, settled);
  const runs = isForgiving ? await submission.runForgiving() : [await submission.run(submission.source)];
  const find = (count) => {
    for (const run of runs) {
      const call = submission.find(run, count);
      if (call) return call;
    }
    throw new NoSuchFunction(`there is no function called ${name}`);
  };
  return { find, failure: runs.at(-1).failure };
}

module.exports = { load, NoSuchFunction };
