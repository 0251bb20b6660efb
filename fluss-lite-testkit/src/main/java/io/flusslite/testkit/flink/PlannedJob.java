package io.flusslite.testkit.flink;

import static java.util.Objects.requireNonNull;

import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import java.lang.reflect.Field;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.runtime.OperatorIDPair;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobVertex;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.SourceOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.runtime.operators.sink.SinkWriterOperatorFactory;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;

/**
 * A job that is built and not yet submitted. Its sources and sinks can still be seen and swapped,
 * also those that the SQL planner made. All of the kit's reach into Flink's private fields is here.
 */
public final class PlannedJob {
    private final StreamGraph graph;
    private final Configuration options;
    private final ClassLoader classLoader;
    private final Map<String, String> operatorNames = new HashMap<>();

    /** Builds a job and executes it, on an environment that has the given options. */
    @FunctionalInterface
    public interface Submission {
        void submit(Map<String, String> options) throws Exception;
    }

    /** One of the job's sources or sinks. */
    public record End(StreamNode node) {
        public String name() {
            return node.getOperatorName();
        }

        /** Empty for a sink, and for a source of Flink's legacy kind. */
        public Optional<Source<?, ?, ?>> source() {
            return node.getOperatorFactory() instanceof SourceOperatorFactory<?> factory
                    ? Optional.of((Source<?, ?, ?>) read(factory, "source"))
                    : Optional.empty();
        }

        /** Whether it is a source that says it has no end. */
        public boolean isEndless() {
            return source().filter(source -> source.getBoundedness() != Boundedness.BOUNDED)
                    .isPresent();
        }

        /** Empty for a source, and for a sink of Flink's legacy kind. */
        public Optional<Sink<?>> sink() {
            return node.getOperatorFactory() instanceof SinkWriterOperatorFactory<?, ?> factory
                    ? Optional.of(factory.getSink())
                    : Optional.empty();
        }

        /** The types of a sink's fields, if it takes {@code RowData}. */
        public Optional<LogicalType[]> fieldTypes() {
            return node.getTypeSerializersIn()[0] instanceof RowDataSerializer rows
                    ? Optional.of((LogicalType[]) read(rows, "types"))
                    : Optional.empty();
        }

        void replaceSource(Source<?, ?, ?> source) {
            write(requireNonNull(node.getOperatorFactory()), "source", source);
        }

        /**
         * The job's chains stay as they are, and with them the ids of its other operators.
         *
         * @param uid replaces that of a sink without state, whose id would not matter to a restore
         */
        public void replaceSink(Sink<?> sink, String uid) {
            StreamOperatorFactory<?> factory = new SinkWriterOperatorFactory<>(sink);
            factory.setChainingStrategy(
                    requireNonNull(node.getOperatorFactory()).getChainingStrategy());
            if (sink().filter(SupportsWriterState.class::isInstance).isEmpty()) {
                write(node, "transformationUID", uid);
            }
            node.setOperatorFactory(factory);
        }
    }

    PlannedJob(Pipeline pipeline, Configuration options, ClassLoader classLoader) {
        this.graph = (StreamGraph) pipeline;
        this.options = new Configuration(options);
        this.classLoader = classLoader;
    }

    /** Catches the first job that a submission executes, and stops the submission there. */
    public static PlannedJob interceptedFrom(Submission submission) throws Exception {
        CompletableFuture<PlannedJob> caught = new CompletableFuture<>();
        Shared<PipelineExecutor> catcher =
                Shared.<PipelineExecutor>of(
                        (pipeline, options, classLoader) -> {
                            caught.complete(new PlannedJob(pipeline, options, classLoader));
                            throw new CancellationException("The job is kept, to be run later.");
                        });
        try {
            submission.submit(InJvmExecutor.target(catcher));
        } catch (Exception e) {
            if (!caught.isDone()) {
                throw e;
            }
        } finally {
            catcher.forget();
        }
        if (!caught.isDone()) {
            throw FlussLiteException.invalid(
                    "That starts no job. Give a streaming SELECT, an INSERT or an EXECUTE PLAN.");
        }
        return caught.join();
    }

    /** In the order in which they were declared. */
    public List<End> sources() {
        return ends(node -> node.getInEdges().isEmpty());
    }

    /** In the order in which they were declared. */
    public List<End> sinks() {
        return ends(
                node ->
                        node.getOperatorFactory() instanceof SinkWriterOperatorFactory
                                || graph.getSinkIDs().contains(node.getId()));
    }

    /** The parallelism of each operator, in the order in which they were declared. */
    public List<Integer> parallelisms() {
        return ends(node -> true).stream().map(end -> end.node().getParallelism()).toList();
    }

    /** By the ids under which their state is saved. Known once the job has been submitted. */
    public Map<String, String> operatorNames() {
        return Map.copyOf(operatorNames);
    }

    /** Overrides the options that the job gave itself, as far as they are read when it starts. */
    public void override(Configuration more) {
        graph.getJobConfiguration().addAll(more);
        graph.getCheckpointConfig().configure(more);
        graph.setSavepointRestoreSettings(SavepointRestoreSettings.fromConfiguration(more));
        if (more.contains(CheckpointingOptions.CHECKPOINTS_DIRECTORY)) {
            graph.setCheckpointStorage(
                    new FileSystemCheckpointStorage(
                            more.get(CheckpointingOptions.CHECKPOINTS_DIRECTORY)));
        }
    }

    Configuration options() {
        return options;
    }

    ClassLoader classLoader() {
        return classLoader;
    }

    JobGraph compile() throws MalformedURLException {
        graph.createJobCheckpointingSettings();
        JobGraph job = graph.getJobGraph(classLoader, new JobID());
        for (JobVertex vertex : job.getVertices()) {
            for (OperatorIDPair operator : vertex.getOperatorIDs()) {
                operatorNames.put(
                        operator.getGeneratedOperatorID().toString(),
                        Objects.requireNonNullElse(
                                operator.getUserDefinedOperatorName(), vertex.getName()));
            }
        }
        job.addJars(urls(PipelineOptions.JARS));
        job.setClasspaths(urls(PipelineOptions.CLASSPATHS));
        return job;
    }

    private List<URL> urls(ConfigOption<List<String>> option) throws MalformedURLException {
        return ConfigUtils.decodeListFromConfig(options, option, text -> URI.create(text).toURL());
    }

    private List<End> ends(Predicate<StreamNode> wanted) {
        return graph.getStreamNodes().stream()
                .filter(wanted)
                .sorted(Comparator.comparingInt(StreamNode::getId))
                .map(End::new)
                .toList();
    }

    private static Object read(Object owner, String name) {
        try {
            return field(owner, name).get(owner);
        } catch (ReflectiveOperationException e) {
            throw unknownFlink(e);
        }
    }

    private static void write(Object owner, String name, Object value) {
        try {
            field(owner, name).set(owner, value);
        } catch (ReflectiveOperationException e) {
            throw unknownFlink(e);
        }
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }

    private static FlussLiteException unknownFlink(ReflectiveOperationException cause) {
        return new FlussLiteException(
                ErrorCode.UNSUPPORTED,
                "The test kit does not know this version of Flink ("
                        + cause
                        + "). Test with Flink 2.2.",
                cause);
    }
}
