package judgeguard;

import java.lang.reflect.*;
import java.util.Arrays;

/** Runs a program, and gives an uncaught exception an exit code of its own: {@code CrashGuard CLASS}. */
public final class CrashGuard {
    public static void main(String[] words) {
        try {
            start(Class.forName(words[0]), Arrays.copyOfRange(words, 1, words.length));
        } catch (Throwable thrown) {
            Throwable failure = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            try {
                StackTraceElement[] frames = failure.getStackTrace();
                int own = frames.length;
                while (own > 0 && frames[own - 1].getClassName().matches("judgeguard\\..*|.*\\.reflect\\..*")) own--;
                failure.setStackTrace(Arrays.copyOf(frames, own));
                Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), failure);
                System.out.flush();
            } finally {
                Runtime.getRuntime().halt(113);
            }
        }
    }

    private static Method mainOf(Class<?> type) throws NoSuchMethodException {
        for (Class<?>[] parameters : new Class<?>[][] {{String[].class}, {}}) {
            for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
                for (Method method : owner.getDeclaredMethods()) {
                    if (method.getName().equals("main") && Arrays.equals(method.getParameterTypes(), parameters)) return method;
                }
            }
        }
        return type.getMethod("main", String[].class);
    }

    /** From Java 25, `main` may be an instance's, and need take no arguments. */
    private static void start(Class<?> type, String[] arguments) throws Exception {
        Method main = mainOf(type);
        Object owner = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            owner = constructor.newInstance();
        }
        main.setAccessible(true);
        main.invoke(owner, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }
}
