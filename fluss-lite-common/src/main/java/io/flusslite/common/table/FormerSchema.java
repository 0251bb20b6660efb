package io.flusslite.common.table;

/**
 * A schema that a table once had, and that stored data or a running writer may still have.
 *
 * @param token of the call that replaced it, by which a repeat of that call is known
 */
public record FormerSchema(Schema schema, long token) {}
