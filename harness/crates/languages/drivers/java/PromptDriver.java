package judgedriver;

import java.io.*;
import java.util.*;

/**
 * Runs a submission, and marks in its output where it asks for input: {@code PromptDriver CLASS}.
 *
 * <p>Input is handed over a word at a time, as a person would type it. The judge reads the marks,
 * and the engine's check/prompts.rs says what each means.
 */
public final class PromptDriver extends InputStream {
    private static final int MAX_MARKS = 10000;
    private final InputStream source = System.in;
    private final PrintStream output = System.out;
    private int marks;
    private boolean isInWord;
    private boolean hasEnded;

    private int next(boolean mayMark) throws IOException {
        int next = source.read();
        hasEnded = next < 0;
        if (mayMark && marks < MAX_MARKS) {
            marks++;
            output.print(hasEnded ? "\036E" : "\036R");
        }
        isInWord = next > ' ';
        return next;
    }

    @Override public int read() throws IOException {
        return next(!isInWord);
    }

    @Override public int read(byte[] to, int from, int size) throws IOException {
        int length = 0;
        while (length < size && (length == 0 || isInWord || marks >= MAX_MARKS)) {
            int next = next(length == 0);
            if (next < 0) return length == 0 ? -1 : length;
            to[from + length++] = (byte) next;
        }
        return length;
    }

    public static void main(String[] words) throws Throwable {
        PromptDriver input = new PromptDriver();
        System.setIn(input);
        try {
            Launcher.start(words);
        } catch (NoSuchElementException failure) {
            // At a terminal the program would now wait, as after "Press Enter to exit".
            StackTraceElement[] frames = failure.getStackTrace();
            boolean asked = frames.length > 0 && frames[0].getClassName().equals("java.util.Scanner");
            if (!asked || !input.hasEnded || failure.getClass() != NoSuchElementException.class) throw failure;
            failure.printStackTrace();
        }
        System.out.flush();
    }
}
