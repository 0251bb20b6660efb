/** Durable metadata. The only package that uses ZooKeeper and Curator. */
@NullMarked
package io.flusslite.server.metastore;

import org.jspecify.annotations.NullMarked;
