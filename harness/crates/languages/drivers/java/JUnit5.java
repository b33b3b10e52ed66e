package judgedriver;

import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** Runs one method through the JUnit Platform, with all its repetitions and parameters. */
final class JUnit5 implements TestDriver.Framework {
    @Override public void run(Class<?> topClass, String className, String method, TestDriver.Outcome outcome) {
        PostDiscoveryFilter isChosen = new PostDiscoveryFilter() {
            @Override public FilterResult apply(TestDescriptor test) {
                TestSource source = test.getSource().orElse(null);
                return FilterResult.includedIf(source instanceof MethodSource
                    && ((MethodSource) source).getClassName().equals(className)
                    && ((MethodSource) source).getMethodName().equals(method));
            }
        };
        LauncherDiscoveryRequest request = LauncherDiscoveryRequestBuilder.request()
            .selectors(DiscoverySelectors.selectClass(topClass))
            .filters(isChosen, EngineFilter.excludeEngines("junit-vintage"))
            .build();
        LauncherFactory.create().execute(request, new TestExecutionListener() {
            @Override public void executionSkipped(TestIdentifier test, String reason) {
                outcome.wasSkipped = true;
            }

            @Override public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                    // The id of one run among several ends in its number, as in `[dynamic-test:#2]`.
                    String label = test.getUniqueId().contains(":#") ? test.getDisplayName() : "";
                    outcome.fail(result.getThrowable().orElse(new AssertionError("the test failed")), label);
                } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                    outcome.wasSkipped = true;
                } else if (test.isTest()) {
                    outcome.passes++;
                }
            }
        });
    }
}
