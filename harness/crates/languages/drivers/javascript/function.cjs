// Calls one function of a submission: `function.cjs SOURCE NAME LOADING`.
//
// Each line of standard input is an argument in JSON, and standard output gets the result alone.
// What the submission prints goes to standard error. So does a last line that starts with
// `judge: `, which the judge adds to a failure's message.
"use strict";
const fs = require("fs");
const util = require("util");
const { load, NoSuchFunction } = require("./loading.cjs");

const [file, name, loading] = process.argv.splice(2);
const exit = process.exit.bind(process);
const writeSync = fs.writeSync;
let printed = 0;
let hasBigArgument = false;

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

/** A whole number that a Number would round is a BigInt. NaN and Infinity are allowed. */
function parseArgument(line) {
  if (!/NaN|Infinity|\d{16}/.test(line)) return JSON.parse(line);
  // JSON.parse gets each such number as a string with this start.
  let mark = "number:";
  const plain = line.replace(/\\u([0-9a-fA-F]{4})/g, (_, code) => String.fromCharCode(parseInt(code, 16)));
  while (plain.includes(mark)) mark += ":";
  const marked = line.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\w]+/g, (token) =>
    /^(NaN|-?Infinity|-?\d{16,})$/.test(token) ? `"${mark}${token}"` : token);
  return JSON.parse(marked, (_, value) => {
    if (typeof value !== "string" || !value.startsWith(mark)) return value;
    const token = value.slice(mark.length);
    const number = Number(token);
    const isExact = !/\d/.test(token) || (Number.isFinite(number) && BigInt(number) === BigInt(token));
    hasBigArgument ||= !isExact;
    return isExact ? number : BigInt(token);
  });
}

/** Unlike JSON.stringify, this keeps big integers and special numbers, and refuses what it would lose. */
function toJson(value, depth = 0) {
  // This is past what the judge accepts, and ends a list that holds itself.
  if (depth > 1000) throw new RangeError();
  const inner = (part) => toJson(part, depth + 1);
  if (value === undefined || value === null) return "null";
  if (typeof value === "string") return JSON.stringify(value);
  // String(2 ** 60) ends in zeros that are not the number's digits.
  if (Number.isInteger(value) && !Number.isSafeInteger(value)) return String(BigInt(value));
  if (["number", "bigint", "boolean"].includes(typeof value)) return String(value);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `[${Array.from(value, inner).join(", ")}]`;
  if (typeof value.toJSON === "function") return inner(value.toJSON());
  const isMap = value instanceof Map;
  if (!isMap && Object.prototype.toString.call(value) !== "[object Object]") throw new TypeError();
  const fields = (isMap ? [...value] : Object.entries(value)).filter(([, field]) => field !== undefined);
  return `{${fields.map(([key, field]) => `${JSON.stringify(String(key))}: ${inner(field)}`).join(", ")}}`;
}

function show(error) {
  const isOurs = (line) => /^\s+at /.test(line) && (line.includes(__dirname) || line.includes("node:"));
  const lines = util.inspect(error).split("\n").filter((line) => !isOurs(line));
  send(2, `${lines.join("\n").replace(/file:\/\/|\?try=\d+/g, "")}\n`);
}

/** Waits for a promise, and fails if nothing is left that could settle it. */
function settled(promise) {
  const stuck = (_, fail) => process.once("beforeExit", () => fail(new Error("it waits for ever")));
  return Promise.race([promise, new Promise(stuck)]);
}

async function main() {
  const values = fs.readFileSync(0, "utf8").split("\n").filter((line) => line.trim()).map(parseArgument);
  divertPrinting();
  // The handlers that the top level set up for its input may fail while the function is awaited.
  process.on("uncaughtException", () => {});
  process.exit = () => {
    throw new Error("the program called process.exit");
  };
  const isForgiving = loading === "forgiving";
  const { find, failure } = await load(file, name, isForgiving, settled);
  if (failure && !isForgiving) {
    show(failure.error);
    note("the source failed as it was imported");
    return 1;
  }
  let result;
  try {
    const call = find(values.length);
    printed = 0;
    result = call(...values);
    if (result instanceof Promise) result = await settled(result);
  } catch (error) {
    // A statement that was skipped is the likely reason why a name is missing.
    if (failure && error instanceof ReferenceError) show(failure.error);
    if (error instanceof NoSuchFunction) note(error.message);
    else show(error);
    if (error instanceof TypeError && error.message.includes("BigInt") && hasBigArgument) {
      note("a whole number that a Number would round is passed as a BigInt");
    }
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
