// Tells by the exit code what exception a program died of. Node loads this before the program.

process.on("uncaughtExceptionMonitor", (error) => {
  // The program catches it after all.
  if (process.listenerCount("uncaughtException") > 0 || process.hasUncaughtExceptionCaptureCallback()) return;
  // The program's own syntax was checked when it was built, so a SyntaxError is from JSON.parse or BigInt.
  const code = error?.code === "ERR_ASSERTION" ? 241 : error instanceof SyntaxError ? 242 : 243;
  process.on("exit", () => { process.exitCode = code; });
});
