package judgedriver;

import java.util.*;

/** Prints a failure as Java would, without the frames of the drivers and of the test framework. */
final class Traces {
    private static final String[] NOT_OWN = {"judgedriver.", "org.junit.", "junit.", "java.lang.reflect.", "jdk.internal.reflect.", "sun.reflect."};

    static boolean isOwn(StackTraceElement frame) {
        for (String start : NOT_OWN) {
            if (frame.getClassName().startsWith(start)) return false;
        }
        return true;
    }

    static void show(Throwable failure) {
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable one = failure; one != null && seen.add(one); one = one.getCause()) {
            List<StackTraceElement> own = new ArrayList<>();
            for (StackTraceElement frame : one.getStackTrace()) {
                if (isOwn(frame)) own.add(frame);
            }
            // A framework calls a test through streams and lists.
            while (own.size() > 1 && own.get(own.size() - 1).getClassName().startsWith("java.")) own.remove(own.size() - 1);
            one.setStackTrace(own.toArray(new StackTraceElement[0]));
        }
        System.err.print("Exception in thread \"main\" ");
        failure.printStackTrace();
    }
}
