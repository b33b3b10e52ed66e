// Calls one function of a submission: `function.cjs SOURCE NAME`.
//
// Each line of standard input is an argument in JSON, and standard output gets the result alone.
// What the submission prints goes to standard error. So does a last line that starts with
// `judge: `, which the judge adds to a failure's message.
"use strict";
const fs = require("fs");
const path = require("path");
const util = require("util");
const vm = require("vm");
const { createRequire } = require("module");

const [file, name] = process.argv.splice(2, 2);
const exit = process.exit.bind(process);
const writeSync = fs.writeSync;
let printed = 0;

function send(descriptor, text) {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) {
    try {
      done += writeSync(descriptor, bytes, done);
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
  }
}

const note = (text) => send(2, `\njudge: ${text}\n`);

function divertPrinting() {
  const write = (chunk, _, done) => {
    printed += chunk.length;
    send(2, chunk);
    done();
  };
  const diverted = new (require("stream").Writable)({ write });
  Object.defineProperty(process, "stdout", { value: Object.assign(diverted, { fd: 2 }) });
  for (const writer of ["writeSync", "writeFileSync"]) {
    const real = fs[writer];
    fs[writer] = (to, ...rest) => real(to === 1 || to === "/dev/stdout" ? 2 : to, ...rest);
  }
}

function parseArgument(line) {
  // JSON.parse lacks the three words that Python writes for special numbers.
  const isSpecial = /NaN|Infinity/.test(line) && !line.includes("__proto__");
  return isSpecial ? vm.runInThisContext(`(${line})`) : JSON.parse(line);
}

function compile(body, prelude = "") {
  const head = `(async function (exports, require, module, __filename, __dirname, __judge) {${prelude}`;
  return new vm.Script(`${head}\n${body}\n})`, { filename: file, lineOffset: -1 });
}

function compiles(body) {
  try {
    return Boolean(compile(body));
  } catch {
    return false;
  }
}

/** An ES module as a script with the same line numbers, so that its unexported names can be reached. */
function asScript(source) {
  const imported = (all, names, from) => {
    const [, whole, parts = "{}"] = /^(?:\*\s*as\s+)?([\w$]+)?[\s,]*(\{[^]*\})?/.exec(names);
    const value = `require(${from})`;
    const start = whole ? `const ${whole} = ${value}.default ?? ${value}; ` : "";
    return `${start}const ${parts.replace(/\s+as\s+/g, ": ")} = ${value};`;
  };
  return source
    .replace(/^\s*?import\s*([\w$*{][^"';]*?)\s*from\s*("[^"]*"|'[^']*');?/gm, imported)
    .replace(/^import\s*("[^"]*"|'[^']*')/gm, "require($1)")
    .replace(/\bexport\s*\{([^}]*)\}/g, (all, names) =>
      `Object.assign(exports, {${names.replace(/([\w$]+)\s+as\s+([\w$]+)/g, "$2: $1")}})`)
    .replace(/\bexport\s+(default\s+)?(?=(async\s+)?(function[\s*]+|class\s+|const\s|let\s|var\s)\s*[\w$])/g, "")
    .replace(/\bexport\s+default\b/g, "module.exports =")
    .replace(/\bimport\.meta\b/g, "({ url: 'file://' + __filename })");
}

/** The top-level statements: a line starts one if all that is before it is complete. */
function statementsOf(source) {
  const statements = [""];
  for (const line of source.split(/(?<=\n)/)) {
    const mayStart = /^\s*(?!(else|catch|finally|instanceof|in)\b)[A-Za-z_$]/.test(line);
    if (mayStart && compiles(statements.at(-1))) statements.push("");
    statements[statements.length - 1] += line;
  }
  return statements;
}

/** Waits for a promise, and fails if nothing is left that could settle it. */
function settled(promise) {
  const stuck = (_, fail) => process.once("beforeExit", () => fail(new Error("it waits for ever")));
  return Promise.race([promise, new Promise(stuck)]);
}

/** Runs the top level. `find` then gives the function, even if the top level failed after defining it. */
async function run(body, isStrict) {
  const module = { exports: {} };
  const state = { at: 0, names: [] };
  const classes = Array.from(body.matchAll(/\bclass\s+([\w$]+)/g), (match) => match[1]);
  const lookups = ["Solution", name, ...classes].map((one) => `() => eval(${JSON.stringify(one)})`);
  const prelude = `${isStrict ? '"use strict";' : ""}__judge.names = [${lookups}];`;
  const parameters = [module.exports, createRequire(file), module, file, path.dirname(file), state];
  try {
    await settled(compile(body, prelude).runInThisContext().apply(module.exports, parameters));
  } catch (error) {
    state.failure = { error };
  }
  state.find = () => {
    const [Solution, own, ...others] = lookups.map((_, at) => {
      try {
        return state.names[at]();
      } catch {
        return undefined;
      }
    });
    const { exports } = module;
    for (const owner of [Solution, exports?.Solution, exports, ...(typeof own === "function" ? [] : others)]) {
      if (typeof owner?.prototype?.[name] === "function") return (...all) => new owner()[name](...all);
      if (Object.hasOwn(owner ?? {}, name) && typeof owner[name] === "function") return owner[name].bind(owner);
    }
    if (typeof own === "function") return own;
    return typeof exports === "function" && !exports.name ? exports : undefined;
  };
  return state;
}

/** A top-level statement that fails, as one that reads input does, is left out of the next try. */
async function load() {
  let source = fs.readFileSync(file, "utf8").replace(/^#!.*/, "");
  const isModule = !compiles(source);
  const isStrict = isModule || /^\s*["']use strict["']/.test(source);
  if (isModule) source = asScript(source);
  // A trial call that is only printed could be slow.
  const isTrial = (text) => /^\s*console\.\w+\(.*\);?\s*(\/\/.*\s*)*$/.test(text) && text.includes(`${name}(`);
  const blank = (text) => text.replace(/[^\n]/g, "");
  let statements;
  if (source.split("\n").some((line) => line.startsWith("console") && isTrial(line))) {
    statements = statementsOf(source).map((text) => (isTrial(text) && !/;\s*\w/.test(text) ? blank(text) : text));
  }
  const first = await run(statements?.join("") ?? source, isStrict);
  if (!first.failure) return { call: first.find() };
  statements ??= statementsOf(source);
  for (let tries = statements.length; tries >= 0; tries--) {
    const state = await run(statements.map((text, at) => `;__judge.at = ${at};${text}`).join(""), isStrict);
    if (!state.failure) return { call: state.find() ?? first.find(), failure: first.failure };
    statements[state.at] = blank(statements[state.at]);
  }
  return { call: first.find(), failure: first.failure };
}

/** Unlike JSON.stringify, this keeps big integers and special numbers, and refuses what it would lose. */
function toJson(value) {
  if (value === undefined || value === null) return "null";
  if (typeof value === "string") return JSON.stringify(value);
  if (["number", "bigint", "boolean"].includes(typeof value)) return String(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `[${Array.from(value, toJson).join(", ")}]`;
  if (typeof value.toJSON === "function") return toJson(value.toJSON());
  const isMap = value instanceof Map;
  if (!isMap && Object.prototype.toString.call(value) !== "[object Object]") throw new TypeError();
  const fields = (isMap ? [...value] : Object.entries(value)).filter(([, field]) => field !== undefined);
  return `{${fields.map(([key, field]) => `${JSON.stringify(String(key))}: ${toJson(field)}`).join(", ")}}`;
}

function show(error) {
  const isOurs = (line) => /^\s+at /.test(line) && (line.includes(__filename) || line.includes("node:"));
  send(2, `${util.inspect(error).split("\n").filter((line) => !isOurs(line)).join("\n")}\n`);
}

async function main() {
  const values = fs.readFileSync(0, "utf8").split("\n").filter((line) => line.trim()).map(parseArgument);
  divertPrinting();
  // The handlers that the top level set up for its input may fail while the function is awaited.
  process.on("uncaughtException", () => {});
  process.exit = () => {
    throw new Error("the program called process.exit");
  };
  const { call, failure } = await load();
  if (!call) {
    if (failure) show(failure.error);
    note(`there is no function called ${name}`);
    return 1;
  }
  printed = 0;
  let result;
  try {
    result = call(...values);
    if (result instanceof Promise) result = await settled(result);
  } catch (error) {
    if (failure && error instanceof ReferenceError) show(failure.error);
    show(error);
    return 1;
  }
  if (result === undefined && printed > 0) {
    note("the function prints its result instead of returning it: use `return`");
  }
  let text;
  try {
    text = toJson(result);
  } catch {
    text = `<${result.constructor?.name}> ${util.inspect(result, { breakLength: Infinity })}`;
  }
  send(1, `${text}\n`);
  return 0;
}

main().then(exit, (error) => {
  show(error);
  exit(1);
});
