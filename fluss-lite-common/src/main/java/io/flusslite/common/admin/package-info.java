/** What an operator asks about and changes: databases, logs, leases, nodes and users. */
@NullMarked
package io.flusslite.common.admin;

import org.jspecify.annotations.NullMarked;
