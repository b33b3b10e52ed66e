package judgedriver;

import java.io.*;
import java.nio.file.*;
import java.util.*;

/**
 * Runs one JUnit test in the submission's process, and reports on it to the judge.
 *
 * <p>A test's id is {@code FRAMEWORK TOP_CLASS CLASS METHOD}, as {@code TestLister} gave it. The
 * submission can write to the channel too, so the report repeats the judge's seal, which no field holds.
 */
public final class TestDriver {
    /** What came of one method, which a framework may run many times. */
    static final class Outcome {
        int passes;
        boolean wasSkipped;
        Throwable failure;
        /** Which of its runs failed, if it has several. */
        String label = "";

        synchronized void fail(Throwable thrown, String run) {
            if (failure != null) return;
            failure = thrown;
            label = run;
        }
    }

    /** Only the frameworks that a suite uses are compiled, since the others' jars may be missing. */
    interface Framework {
        void run(Class<?> topClass, String className, String method, Outcome outcome) throws Exception;
    }

    public static void main(String[] words) throws Exception {
        Channel channel = new Channel();
        Map<?, ?> opening = channel.receive();
        String[] id = ((String) channel.receive().get("run")).split(" ");
        File suite = new File((String) opening.get("folder"));
        Map<String, File> sources = new HashMap<>();
        findSources(suite, sources);
        PrintStream errors = System.err;
        Sample sample = null;
        if (Boolean.TRUE.equals(opening.get("is_sample"))) {
            sample = new Sample(channel, sources.keySet());
            sample.checkFixtures(id[2], id[3]);
        }
        Outcome outcome = new Outcome();
        Framework framework = (Framework) Class.forName("judgedriver.".concat(id[0])).getDeclaredConstructor().newInstance();
        try {
            copyData(suite, new File("."));
            framework.run(Class.forName(id[1], false, ClassLoader.getSystemClassLoader()), id[2], id[3], outcome);
        } catch (Throwable thrown) {
            outcome.fail(thrown, "");
        }
        System.setErr(errors);
        if (sample != null) sample.noteFailure(outcome.failure);
        Map<String, Object> report = describe(outcome, sources);
        report.put("seal", opening.get("seal"));
        report.put("is_last", true);
        channel.send("report", report);
        // Neither a thread nor a shutdown hook of the submission's may hold up the result.
        Runtime.getRuntime().halt(0);
    }

    private static void copyData(File from, File to) throws IOException {
        for (File file : from.listFiles()) {
            File copy = new File(to, file.getName());
            if (file.isDirectory()) {
                copyData(file, copy);
            } else if (!file.getName().endsWith(".java") && !file.getName().endsWith(".jar")) {
                to.mkdirs();
                Files.copy(file.toPath(), copy.toPath(), StandardCopyOption.REPLACE_EXISTING);
            }
        }
    }

    private static Map<String, Object> describe(Outcome outcome, Map<String, File> sources) {
        Map<String, Object> report = new HashMap<>();
        Throwable failure = outcome.failure;
        if (failure == null) {
            boolean hasPassed = outcome.passes > 0 && !outcome.wasSkipped;
            report.put("outcome", hasPassed ? "passed" : "failed");
            if (!hasPassed) report.put("message", outcome.wasSkipped ? "the test skipped itself" : "JUnit did not run the test");
            return report;
        }
        String kind = kindOf(failure), said = failure.getMessage();
        String message = said != null && (kind.equals("failed") || kind.equals("timed_out")) ? said : failure.toString();
        if (failure instanceof ExceptionInInitializerError && failure.getCause() != null) message = failure.getCause().toString();
        // A list of failures shows one line of each. Between JUnit's angle brackets, a line's end is part of a value.
        message = Channel.clip(message).trim();
        message = message.contains("> but was:") ? message.replace("\n", "\\n") : message.replaceAll("\n\\s*", " ");
        if (!outcome.label.isEmpty()) message = outcome.label.concat(": ").concat(message);
        report.put("outcome", kind);
        report.put("message", Channel.clip(message).concat(Channel.clip(place(failure, sources))));
        if (kind.equals("error")) Traces.show(failure);
        return report;
    }

    private static String kindOf(Throwable failure) {
        String type = failure.getClass().getName();
        if (failure instanceof AssertionError) return "failed";
        if (failure instanceof OutOfMemoryError) return "out_of_memory";
        if (type.equals("org.junit.runners.model.TestTimedOutException")) return "timed_out";
        // JUnit 5's @Timeout throws a class of Java's own, which a submission may throw too.
        StackTraceElement[] frames = failure.getStackTrace();
        boolean isFromJUnit = frames.length > 0 && frames[0].getClassName().startsWith("org.junit.");
        return isFromJUnit && type.equals("java.util.concurrent.TimeoutException") ? "timed_out" : "error";
    }

    /** A new line with the last line of the suite that led to the failure, if there is one. */
    private static String place(Throwable failure, Map<String, File> sources) {
        for (StackTraceElement frame : failure.getStackTrace()) {
            File source = sources.get(frame.getFileName());
            if (source == null || !Traces.isOwn(frame) || frame.getClassName().startsWith("java.")) continue;
            // A file channel would make Java probe the network, and the sandbox would tell of that.
            try (RandomAccessFile file = new RandomAccessFile(source, "r")) {
                byte[] bytes = new byte[(int) file.length()];
                file.readFully(bytes);
                String[] lines = new String(bytes, "UTF-8").split("\r?\n");
                return new StringBuilder("\n").append(source.getName()).append(", line ").append(frame.getLineNumber())
                    .append(": ").append(lines[frame.getLineNumber() - 1].trim()).toString();
            } catch (IOException | IndexOutOfBoundsException changed) {
                break;
            }
        }
        return "";
    }

    private static void findSources(File file, Map<String, File> found) {
        File[] inside = file.listFiles();
        if (inside == null) {
            found.put(file.getName(), file);
        } else {
            for (File one : inside) findSources(one, found);
        }
    }
}
