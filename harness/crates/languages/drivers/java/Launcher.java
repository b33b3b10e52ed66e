package judgedriver;

import java.lang.reflect.*;
import java.util.Arrays;

/** Starts a program's class as the command `java` would. */
final class Launcher {
    /** `words` has the class and then its arguments. What the program throws has none of our frames. */
    static void start(String[] words) throws Throwable {
        try {
            invoke(Class.forName(words[0]), Arrays.copyOfRange(words, 1, words.length));
        } catch (InvocationTargetException wrapped) {
            Throwable failure = wrapped.getCause();
            StackTraceElement[] frames = failure.getStackTrace();
            int own = frames.length;
            while (own > 0 && frames[own - 1].getClassName().matches("judgedriver\\..*|.*\\.reflect\\..*")) own--;
            failure.setStackTrace(Arrays.copyOf(frames, own));
            throw failure;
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
    private static void invoke(Class<?> type, String[] arguments) throws Exception {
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
