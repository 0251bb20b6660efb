/** Logical types, and the limits that both client and server enforce. */
@NullMarked
package io.flusslite.common.type;

import org.jspecify.annotations.NullMarked;
