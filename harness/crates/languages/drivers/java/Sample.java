package judgedriver;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;

/**
 * Notices when the submission prints or fails under the suite's static code, such as a {@code @BeforeAll}.
 * That code runs for hidden tests too, so what comes of it could show their values in a sample's feedback.
 */
final class Sample {
    private final Channel channel;
    /** The names of the suite's files. */
    private final Set<String> suite;
    private boolean hasTold;

    Sample(Channel channel, Set<String> suite) {
        this.channel = channel;
        this.suite = suite;
    }

    PrintStream watched(PrintStream real) {
        return new PrintStream(new OutputStream() {
            @Override public void write(int one) throws IOException {
                write(new byte[] {(byte) one}, 0, 1);
            }

            @Override public void write(byte[] bytes, int start, int count) throws IOException {
                StackTraceElement[] frames = new Throwable().getStackTrace();
                if (isInSubmission(frames)) check(frames);
                real.write(bytes, start, count);
                real.flush();
            }
        }, true);
    }

    void noteFailure(Throwable failure) throws IOException {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable one = failure; one != null && seen.add(one); one = one.getCause()) check(one.getStackTrace());
    }

    private boolean isInSubmission(StackTraceElement[] frames) {
        for (StackTraceElement frame : frames) {
            String name = frame.getClassName();
            boolean isJavas = name.startsWith("java.") || name.startsWith("sun.") || name.startsWith("jdk.");
            if (!isJavas && Traces.isOwn(frame)) return !suite.contains(frame.getFileName());
        }
        return false;
    }

    private synchronized void check(StackTraceElement[] frames) throws IOException {
        StackTraceElement outermost = null;
        for (StackTraceElement frame : frames) {
            if (Traces.isOwn(frame) && suite.contains(frame.getFileName())) outermost = frame;
        }
        if (!hasTold && outermost != null && isStatic(outermost)) {
            hasTold = true;
            channel.tell("shared_values");
        }
    }

    private static boolean isStatic(StackTraceElement frame) {
        if (frame.getMethodName().equals("<clinit>")) return true;
        try {
            for (Method method : Class.forName(frame.getClassName(), false, Sample.class.getClassLoader()).getDeclaredMethods()) {
                // A test's lambda is static too, and may run in a thread of its own.
                if (method.getName().equals(frame.getMethodName()) && !method.isSynthetic() && Modifier.isStatic(method.getModifiers())) return true;
            }
            return false;
        } catch (ClassNotFoundException | LinkageError unknown) {
            return true;
        }
    }
}
