package io.flusslite.shell;

import io.flusslite.shell.script.Passwords;
import io.flusslite.testkit.flink.Failures;
import java.net.URI;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.SqlParserEOFException;
import org.apache.flink.table.client.gateway.Executor;
import org.apache.flink.table.client.gateway.SingleSessionManager;
import org.apache.flink.table.client.gateway.SqlExecutionException;
import org.apache.flink.table.client.gateway.StatementResult;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.gateway.api.SqlGatewayService;
import org.apache.flink.table.gateway.api.operation.OperationHandle;
import org.apache.flink.table.gateway.api.results.ResultSet;
import org.apache.flink.table.gateway.api.results.ResultSetImpl;
import org.apache.flink.table.gateway.api.session.SessionEnvironment;
import org.apache.flink.table.gateway.api.session.SessionHandle;
import org.apache.flink.table.gateway.rest.util.SqlGatewayRestAPIVersion;
import org.apache.flink.table.gateway.service.SqlGatewayServiceImpl;
import org.apache.flink.table.gateway.service.context.DefaultContext;
import org.apache.flink.table.utils.print.RowDataToStringConverter;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Joins Flink's SQL client to Flink's SQL gateway by plain calls. Their usual link, HTTP, would
 * open a port, add a wait to each statement and turn failures into text.
 */
final class SqlSession implements Executor {
    private static final String CATALOG = "lite";
    private static final int PAGE_ROWS = 1000;
    private static final long POLL_MILLIS = 10;

    private final SingleSessionManager manager;
    private final SqlGatewayService gateway;
    private final SessionHandle session;
    private final Passwords passwords;

    /** A session whose options start as given, and return to that on RESET. */
    SqlSession(Map<String, String> options, Passwords passwords) {
        this.passwords = passwords;
        manager = new SingleSessionManager(new DefaultContext(options, List.of()));
        gateway = new SqlGatewayServiceImpl(manager);
        session =
                gateway.openSession(
                        SessionEnvironment.newBuilder()
                                .setSessionEndpointVersion(
                                        SqlGatewayRestAPIVersion.getDefaultVersion())
                                .build());
    }

    /** Makes a server's catalog the current one, given the options of a client for it. */
    void useServer(Map<String, String> connection) {
        configureSession(
                new TreeMap<>(connection)
                        .entrySet().stream()
                                .map(
                                        option ->
                                                ", '%s' = '%s'"
                                                        .formatted(
                                                                option.getKey(),
                                                                option.getValue()
                                                                        .replace("'", "''")))
                                .collect(
                                        Collectors.joining(
                                                "",
                                                "CREATE CATALOG "
                                                        + CATALOG
                                                        + " WITH ('type' = 'fluss-lite'",
                                                ")")));
        configureSession("USE CATALOG " + CATALOG);
    }

    @Override
    public void configureSession(String statement) {
        executeStatement(statement).close();
    }

    @Override
    public Configuration getSessionConfig() {
        return Configuration.fromMap(getSessionConfigMap());
    }

    @Override
    public Map<String, String> getSessionConfigMap() {
        return gateway.getSessionConfig(session);
    }

    @Override
    public StatementResult executeStatement(String statement) {
        passwords.remember(statement);
        OperationHandle operation =
                gateway.executeStatement(session, statement, 0, new Configuration());
        try {
            ResultSet first = fetch(operation, 0);
            while (first.getResultType() == ResultSet.ResultType.NOT_READY) {
                pause();
                first = fetch(operation, 0);
            }
            return new StatementResult(
                    first.getResultSchema(),
                    new Rows(operation, first),
                    first.isQueryResult(),
                    first.getResultKind(),
                    first.getJobID(),
                    converter(first));
        } catch (RuntimeException e) {
            gateway.closeOperation(session, operation);
            throw e;
        }
    }

    @Override
    public List<String> completeStatement(String statement, int position) {
        return gateway.completeStatement(session, statement, position);
    }

    @Override
    public String deployScript(@Nullable String script, @Nullable URI uri) {
        throw new SqlExecutionException("This shell runs scripts itself and cannot deploy them.");
    }

    @Override
    public void close() {
        gateway.closeSession(session);
        manager.stop();
    }

    /**
     * Flink shows options as they are, as for SHOW CREATE CATALOG. A query's rows are left alone.
     */
    private RowDataToStringConverter converter(ResultSet result) {
        RowDataToStringConverter plain = ((ResultSetImpl) result).getConverter();
        return result.isQueryResult()
                ? plain
                : row -> Stream.of(plain.convert(row)).map(passwords::hide).toArray(String[]::new);
    }

    private ResultSet fetch(OperationHandle operation, long token) {
        try {
            return gateway.fetchResults(session, operation, token, PAGE_ROWS);
        } catch (RuntimeException e) {
            // The client shows the root cause, so the whole chain rides along as suppressed. Only
            // an unfinished statement keeps its cause, by which the client knows to read on.
            SqlExecutionException failure =
                    new SqlExecutionException(
                            passwords.hide(Failures.describe(e)),
                            ExceptionUtils.findThrowable(e, SqlParserEOFException.class)
                                    .orElse(null));
            String trace = ExceptionUtils.stringifyException(e);
            // In verbose mode the client would show it. The gateway has logged it anyway.
            if (passwords.hide(trace).equals(trace)) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
    }

    /** The gateway can only be polled. An interrupt is the user's Ctrl-C, and ends here. */
    private static void pause() {
        try {
            Thread.sleep(POLL_MILLIS);
        } catch (InterruptedException e) {
            throw new SqlExecutionException("Interrupted. SHOW JOBS lists what is still running.");
        }
    }

    private final class Rows implements CloseableIterator<RowData> {
        private final OperationHandle operation;
        private ResultSet page;
        private Iterator<RowData> rows;

        Rows(OperationHandle operation, ResultSet first) {
            this.operation = operation;
            this.page = first;
            this.rows = first.getData().iterator();
        }

        @Override
        public boolean hasNext() {
            while (!rows.hasNext() && page.getNextToken() != null) {
                if (page.getData().isEmpty()) {
                    pause();
                }
                page = fetch(operation, page.getNextToken());
                rows = page.getData().iterator();
            }
            return rows.hasNext();
        }

        @Override
        public RowData next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            return rows.next();
        }

        @Override
        public void close() {
            gateway.closeOperation(session, operation);
        }
    }
}
