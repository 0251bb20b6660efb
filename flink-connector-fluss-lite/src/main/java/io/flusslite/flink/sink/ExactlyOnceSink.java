package io.flusslite.flink.sink;

import io.flusslite.client.FlussLiteClient;
import io.flusslite.client.Transaction;
import io.flusslite.client.TransactionWriter;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.flink.job.JobFailures;
import io.flusslite.flink.job.TaskClients;
import java.util.Collection;
import java.util.Map;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stages each checkpoint's rows as a {@link Transaction}, which Flink keeps in that checkpoint and
 * hands to the committer once it is complete. The writer has no state: each attempt is a new
 * writer, and what it staged for no completed checkpoint is never committed.
 */
final class ExactlyOnceSink<T> extends FlussLiteSink<T> implements SupportsCommitter<Transaction> {
    private static final long serialVersionUID = 1L;
    private static final Logger LOG = LoggerFactory.getLogger(ExactlyOnceSink.class);

    ExactlyOnceSink(Target<T> target, Map<String, String> options) {
        super(target, options);
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) {
        return new Writer<>(target, options, context);
    }

    /** Without checkpoints, a job that ends or is stopped with a savepoint still commits. */
    @Override
    public DataStream<T> addPreWriteTopology(DataStream<T> input) {
        CheckpointConfig checkpoints = input.getExecutionEnvironment().getCheckpointConfig();
        if (!checkpoints.isCheckpointingEnabled()) {
            LOG.warn(
                    "The job takes no checkpoints, so its rows show in {} only when it ends.",
                    table().path());
        } else if (checkpoints.getCheckpointingConsistencyMode()
                != CheckpointingMode.EXACTLY_ONCE) {
            throw FlussLiteException.invalid(
                    "An exactly-once sink would repeat rows under at-least-once checkpoints. Set 'execution.checkpointing.mode' to EXACTLY_ONCE.");
        }
        return super.addPreWriteTopology(input);
    }

    @Override
    public Committer<Transaction> createCommitter(CommitterInitContext context) {
        FlussLiteClient client = TaskClients.connect(options);
        long tableId = target.table().id();
        return new Committer<>() {
            @Override
            public void commit(Collection<CommitRequest<Transaction>> requests) {
                requests.forEach(request -> ExactlyOnceSink.commit(client, request, tableId));
            }

            @Override
            public void close() {
                client.close();
            }
        };
    }

    @Override
    public SimpleVersionedSerializer<Transaction> getCommittableSerializer() {
        return new SimpleVersionedSerializer<>() {
            @Override
            public int getVersion() {
                return Transaction.VERSION;
            }

            @Override
            public byte[] serialize(Transaction transaction) {
                return transaction.toBytes();
            }

            @Override
            public Transaction deserialize(int version, byte[] bytes) {
                return Transaction.fromBytes(bytes);
            }
        };
    }

    /** A failure fails the job, whose restart commits the same transactions again. */
    private static void commit(
            FlussLiteClient client, Committer.CommitRequest<Transaction> request, long ownTableId) {
        Transaction transaction = request.getCommittable();
        try {
            client.commit(transaction);
        } catch (FlussLiteException e) {
            if (e.code() != ErrorCode.TABLE_NOT_FOUND || transaction.id().tableId() == ownTableId) {
                throw JobFailures.of(e);
            }
            LOG.warn(
                    "Passing over {} saved rows for {}, which has been dropped since.",
                    transaction.rows(),
                    transaction.table());
            request.signalAlreadyCommitted();
        }
    }

    private static final class Writer<T> extends FlussLiteSinkWriter<T, TransactionWriter>
            implements CommittingSinkWriter<T, Transaction> {
        Writer(Target<T> target, Map<String, String> options, WriterInitContext context) {
            super(
                    target,
                    options,
                    context,
                    client -> client.newTransactionWriter(target.table(), target.columns()));
        }

        /** Flink has just flushed. */
        @Override
        public Collection<Transaction> prepareCommit() {
            return writer.prepare().stream().toList();
        }
    }
}
