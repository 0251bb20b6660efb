package io.flusslite.common.table;

/**
 * A view as the server knows it. No table has its path.
 *
 * @param id random, and kept when the view is altered or renamed
 */
public record ViewInfo(long id, TablePath path, ViewDefinition definition) {}
