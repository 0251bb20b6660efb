/** The rows of primary-key buckets. The only package that calls RocksDB. */
@NullMarked
package io.flusslite.server.kv;

import org.jspecify.annotations.NullMarked;
