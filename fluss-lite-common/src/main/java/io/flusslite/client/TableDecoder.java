package io.flusslite.client;

import io.flusslite.client.transport.CallGroup;
import io.flusslite.client.transport.Reply;
import io.flusslite.client.transport.Transport;
import io.flusslite.common.batch.Batch;
import io.flusslite.common.batch.BatchDecoder;
import io.flusslite.common.column.RowBatch;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.Api;
import io.flusslite.common.protocol.CatalogMessages;
import io.flusslite.common.protocol.DataMessages;
import io.flusslite.common.table.Column;
import io.flusslite.common.table.TableDefinition;
import io.flusslite.common.table.TableInfo;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Decodes a table's batches into the columns that a reader began with, and fetches the table again
 * when a batch has a newer schema. Thread-safe.
 */
final class TableDecoder {
    private final Transport transport;
    private final long tableId;
    private volatile BatchDecoder decoder;
    private volatile TableDefinition newest;

    TableDecoder(Transport transport, TableInfo table, List<Column> columns) {
        this.transport = transport;
        tableId = table.id();
        newest = table.definition();
        decoder = new BatchDecoder(newest, columns);
    }

    TableDefinition newest() {
        return newest;
    }

    /** The batch must be of an answer that has passed {@link #prepare}. */
    RowBatch decode(Batch batch) {
        return decoder.decode(batch);
    }

    /** Completes with an answer once the schema of its payload, one batch or none, is known. */
    <T> CompletableFuture<T> prepare(T answer, byte[] payload, CallGroup calls) {
        return prepare(answer, newestSchemaId(ByteBuffer.wrap(payload)), calls);
    }

    /** Likewise for the batches of a fetch. */
    CompletableFuture<Reply<DataMessages.Fetched>> prepare(
            Reply<DataMessages.Fetched> answer, CallGroup calls) {
        ByteBuffer payload = ByteBuffer.wrap(answer.payload());
        int schemaId = 0;
        int at = 0;
        for (DataMessages.FetchedBucket share : answer.message().buckets()) {
            schemaId = Math.max(schemaId, newestSchemaId(payload.slice(at, share.bytes())));
            at += share.bytes();
        }
        return prepare(answer, schemaId, calls);
    }

    private <T> CompletableFuture<T> prepare(T answer, int schemaId, CallGroup calls) {
        if (schemaId <= newest.schema().id()) {
            return CompletableFuture.completedFuture(answer);
        }
        return calls.add(transport.call(Api.GET_TABLE_BY_ID, new CatalogMessages.GetTable(tableId)))
                .thenApply(
                        table -> {
                            learn(table.definition());
                            return answer;
                        });
    }

    private synchronized void learn(TableDefinition table) {
        if (table.schema().id() > newest.schema().id()) {
            decoder = decoder.knowing(table); // First, as the other field says that it is ready.
            newest = table;
        }
    }

    private static int newestSchemaId(ByteBuffer batches) {
        int schemaId = 0;
        try {
            while (batches.hasRemaining()) {
                Batch batch = Batch.header(batches);
                schemaId = Math.max(schemaId, batch.schemaId());
                batches.position(Math.min(batches.limit(), batches.position() + batch.length()));
            }
            return schemaId;
        } catch (FlussLiteException damaged) {
            return schemaId; // Decoding meets the same fault, and reports it.
        }
    }
}
