// Runs a program, and gives an uncaught exception an exit code of its own: `CrashGuard ASSEMBLY`.

using System;
using System.Linq;
using System.Reflection;

static class CrashGuard {
    static void Main(string[] words) {
        AppDomain.CurrentDomain.UnhandledException += (sender, failure) => {
            var wrapped = failure.ExceptionObject as TargetInvocationException;
            Console.Error.WriteLine(wrapped?.InnerException ?? failure.ExceptionObject);
            Environment.Exit(113);
        };
        // Both assemblies have the same name, which any other way of loading takes for the same one.
        MethodInfo main = Assembly.LoadFile(words[0]).EntryPoint;
        object[] arguments = main.GetParameters().Length == 0 ? null : new object[] { words.Skip(1).ToArray() };
        if (main.Invoke(null, arguments) is int code) Environment.ExitCode = code;
    }
}
