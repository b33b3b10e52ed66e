package judgedriver;

import java.lang.reflect.*;
import java.util.*;

/**
 * Runs a tool, and tells by the exit code what exception any of its threads died of:
 * {@code CrashDriver CLASS ARGS}. The engine's check/exception.rs lists the codes.
 */
public final class CrashDriver implements Thread.UncaughtExceptionHandler {
    @Override public void uncaughtException(Thread thread, Throwable error) {
        System.err.print("Exception in thread \"");
        System.err.print(thread.getName());
        System.err.print("\" ");
        error.printStackTrace();
        boolean cannotParse = error instanceof IndexOutOfBoundsException
            || error instanceof NoSuchElementException
            || error instanceof NumberFormatException;
        Runtime.getRuntime().halt(error instanceof AssertionError ? 241 : cannotParse ? 242 : 243);
    }

    /** From Java 25, `main` may be an instance's, and need take no arguments. */
    public static void main(String[] words) throws Throwable {
        Thread.setDefaultUncaughtExceptionHandler(new CrashDriver());
        Class<?> type = Class.forName(words[0]);
        Object[] arguments = {Arrays.copyOfRange(words, 1, words.length)};
        Method main;
        try {
            main = type.getDeclaredMethod("main", String[].class);
        } catch (NoSuchMethodException missing) {
            main = type.getDeclaredMethod("main");
            arguments = new Object[0];
        }
        main.setAccessible(true);
        try {
            Object owner = null;
            if (!Modifier.isStatic(main.getModifiers())) {
                Constructor<?> constructor = type.getDeclaredConstructor();
                constructor.setAccessible(true);
                owner = constructor.newInstance();
            }
            main.invoke(owner, arguments);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }
}
