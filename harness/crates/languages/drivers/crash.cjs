// Tells by the exit code what exception a tool died of. The engine's check/exception.rs lists the codes.

process.on("uncaughtExceptionMonitor", (error) => {
  // The tool catches it after all.
  if (process.listenerCount("uncaughtException") > 0) return;
  require("fs").writeSync(2, `${error?.stack ?? error}\n`);
  if (error instanceof require("assert").AssertionError) process.exit(241);
  // The tool's own syntax was checked when it was built, so this is from JSON.parse or BigInt.
  process.exit(error instanceof SyntaxError ? 242 : 243);
});
