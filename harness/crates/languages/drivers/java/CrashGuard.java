package judgedriver;

import java.util.NoSuchElementException;

/** Runs a program, and tells by the exit code what exception it died of: {@code CrashGuard CLASS ARGS}. */
public final class CrashGuard implements Thread.UncaughtExceptionHandler {
    public static void main(String[] words) {
        // By itself, Java would go on to exit with 0, by which a checker accepts the output.
        if (Boolean.getBoolean("judge.tool")) Thread.setDefaultUncaughtExceptionHandler(new CrashGuard());
        try {
            Launcher.start(words);
        } catch (Throwable failure) {
            try {
                Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), failure);
                System.out.flush();
            } finally {
                die(failure);
            }
        }
    }

    @Override public void uncaughtException(Thread thread, Throwable failure) {
        System.err.print("Exception in thread \"");
        System.err.print(thread.getName());
        System.err.print("\" ");
        failure.printStackTrace();
        die(failure);
    }

    private static void die(Throwable failure) {
        boolean cannotParse = failure instanceof IndexOutOfBoundsException
            || failure instanceof NoSuchElementException
            || failure instanceof NumberFormatException;
        Runtime.getRuntime().halt(failure instanceof AssertionError ? 241 : cannotParse ? 242 : 243);
    }
}
