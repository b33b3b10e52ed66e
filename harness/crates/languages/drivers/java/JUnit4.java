package judgedriver;

import org.junit.runner.*;
import org.junit.runner.manipulation.*;
import org.junit.runner.notification.*;

/** Runs one method through JUnit 4, with whichever runner its class asks for. That includes JUnit 3's. */
final class JUnit4 implements TestDriver.Framework {
    @Override public void run(Class<?> topClass, String className, String method, TestDriver.Outcome outcome) throws Exception {
        Runner runner = Request.aClass(topClass).getRunner();
        // The runner that only reports why a class cannot be run takes no filter.
        new Filter() {
            @Override public boolean shouldRun(Description test) {
                for (Description child : test.getChildren()) {
                    if (shouldRun(child)) return true;
                }
                // Runners add the parameters to a name, as in `add[0]` or `add(1, 2)`.
                String name = test.getMethodName();
                return name != null && name.startsWith(method)
                    && (name.equals(method) || !Character.isJavaIdentifierPart(name.charAt(method.length())));
            }

            @Override public String describe() {
                return method;
            }
        }.apply(runner);
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            @Override public void testFinished(Description test) {
                outcome.passes++;
            }

            @Override public void testFailure(Failure failure) {
                String name = failure.getDescription().getMethodName();
                outcome.fail(failure.getException(), name == null || name.equals(method) ? "" : name);
            }

            @Override public void testAssumptionFailure(Failure failure) {
                outcome.wasSkipped = true;
            }

            @Override public void testIgnored(Description test) {
                outcome.wasSkipped = true;
            }
        });
        core.run(runner);
    }
}
