package io.flusslite.server.access;

import io.flusslite.common.admin.Permission;
import io.flusslite.common.admin.User;
import io.flusslite.common.error.ErrorCode;
import io.flusslite.common.error.FlussLiteException;
import io.flusslite.common.protocol.UserMessages;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Every stored user, by name. A change gives a new value, and a repeat of it an equal one. */
public record Accounts(SortedMap<String, Account> byName) {
    /** Not stored: its password is in each node's configuration, so it cannot be locked out. */
    public static final String ADMIN = "admin";

    public static final Accounts NONE = new Accounts(new TreeMap<>());

    static final int MAX_USERS = 1_000;
    static final int MAX_PERMISSIONS = 1_000;
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_][\\w.@-]{0,99}");

    /** One user. */
    public record Account(PasswordHash password, List<Permission> permissions) {
        public Account {
            permissions = List.copyOf(permissions);
        }
    }

    public Accounts {
        byName = Collections.unmodifiableSortedMap(new TreeMap<>(byName));
    }

    public Optional<Account> find(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    /** Slow, since it hashes. The salt must be random. */
    public Accounts with(UserMessages.SetPassword call, byte[] salt) {
        String name = requireStorable(call.user());
        Optional<Account> before = call.create() ? find(name) : Optional.of(require(name));
        if (before.isPresent() && before.get().password().matches(call.password())) {
            return this;
        } else if (before.isPresent() && call.create()) {
            throw FlussLiteException.invalid(
                    "The user %s exists already. `fluss-lite user password` changes its password.",
                    name);
        } else if (before.isEmpty() && byName.size() >= MAX_USERS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "There are %d users, which is the limit. Drop one.",
                    MAX_USERS);
        }
        return put(
                name,
                new Account(
                        PasswordHash.of(call.password(), salt),
                        before.map(Account::permissions).orElse(List.of())));
    }

    public Accounts with(UserMessages.ChangeRights call) {
        Account account = require(requireStorable(call.user()));
        Set<Permission> permissions = new LinkedHashSet<>(account.permissions());
        call.revoke().forEach(permissions::remove);
        permissions.addAll(call.grant());
        for (Permission revoked : call.revoke()) {
            Optional<Permission> wider =
                    permissions.stream().filter(held -> held.implies(revoked)).findFirst();
            if (wider.isPresent()) {
                throw FlussLiteException.invalid(
                        "%s would keep %s, by having %s. Nothing was revoked. Revoke that, and grant what should remain.",
                        call.user(), revoked, wider.get());
            }
        }
        if (permissions.size() > MAX_PERMISSIONS) {
            throw FlussLiteException.of(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A user can have %d rights. Grant them on databases instead of tables.",
                    MAX_PERMISSIONS);
        }
        return put(call.user(), new Account(account.password(), List.copyOf(permissions)));
    }

    public Accounts with(UserMessages.DropUser call) {
        SortedMap<String, Account> rest = new TreeMap<>(byName);
        rest.remove(requireStorable(call.user()));
        return new Accounts(rest);
    }

    /** The admin comes first. */
    public UserMessages.UserList list() {
        List<User> users = new ArrayList<>();
        users.add(new User(ADMIN, Principal.ADMIN.permissions()));
        byName.forEach((name, account) -> users.add(new User(name, account.permissions())));
        return new UserMessages.UserList(users);
    }

    private Account require(String name) {
        return find(name)
                .orElseThrow(
                        () ->
                                FlussLiteException.invalid(
                                        "There is no user %s. `fluss-lite user add` makes one.",
                                        name));
    }

    private Accounts put(String name, Account account) {
        SortedMap<String, Account> next = new TreeMap<>(byName);
        next.put(name, account);
        return new Accounts(next);
    }

    private static String requireStorable(String name) {
        if (name.equals(ADMIN)) {
            throw FlussLiteException.invalid(
                    "The user admin has every right, and the password in each node's security.admin.password-file. Change it there.");
        } else if (!NAME.matcher(name).matches()) {
            throw FlussLiteException.invalid(
                    "A user's name has 1 to 100 letters, digits and any of _ . @ -");
        }
        return name;
    }
}
