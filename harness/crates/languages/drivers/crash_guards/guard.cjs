// Gives an uncaught exception an exit code of its own. Node loads this before the program.

process.on("uncaughtExceptionMonitor", () => {
  if (process.listenerCount("uncaughtException") > 0 || process.hasUncaughtExceptionCaptureCallback()) return;
  process.on("exit", () => { process.exitCode = 113; });
});
