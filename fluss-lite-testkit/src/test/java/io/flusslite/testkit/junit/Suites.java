package io.flusslite.testkit.junit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/** Runs test classes in a JUnit of their own, to see them from outside. */
final class Suites {
    private Suites() {}

    static TestExecutionSummary run(Map<String, String> configuration, Class<?>... classes) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(
                                        Stream.of(classes)
                                                .map(DiscoverySelectors::selectClass)
                                                .toList())
                                .configurationParameters(configuration)
                                .build(),
                        listener);
        return listener.getSummary();
    }

    static void assertPassed(TestExecutionSummary summary, int tests) {
        summary.getFailures()
                .forEach(
                        failure -> {
                            throw new AssertionError(
                                    failure.getTestIdentifier().getDisplayName(),
                                    failure.getException());
                        });
        assertThat(summary.getTestsSucceededCount()).isEqualTo(tests);
    }
}
