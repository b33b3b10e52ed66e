// Runs a program, and tells by the exit code what exception it died of: `CrashGuard ASSEMBLY`.

using System;
using System.Linq;
using System.Reflection;

static class CrashGuard {
    static void Main(string[] words) {
        AppDomain.CurrentDomain.UnhandledException += (sender, failure) => {
            var wrapped = failure.ExceptionObject as TargetInvocationException;
            object error = wrapped?.InnerException ?? failure.ExceptionObject;
            Console.Error.WriteLine(error);
            // Past the end of a file, a reader gives null.
            bool cannotParse = error is FormatException || error is OverflowException || error is ArgumentException
                || error is IndexOutOfRangeException || error is NullReferenceException;
            Environment.Exit(cannotParse ? 242 : 243);
        };
        // Both assemblies have the same name, which any other way of loading takes for the same one.
        MethodInfo main = Assembly.LoadFile(words[0]).EntryPoint;
        object[] arguments = main.GetParameters().Length == 0 ? null : new object[] { words.Skip(1).ToArray() };
        if (main.Invoke(null, arguments) is int code) Environment.ExitCode = code;
    }
}
