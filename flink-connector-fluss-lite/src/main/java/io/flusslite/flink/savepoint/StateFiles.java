package io.flusslite.flink.savepoint;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.changelog.ChangelogStateBackendHandle;
import org.apache.flink.runtime.state.changelog.ChangelogStateHandleStreamImpl;
import org.apache.flink.runtime.state.filemerging.EmptySegmentFileStateHandle;
import org.apache.flink.runtime.state.filemerging.SegmentFileStateHandle;
import org.apache.flink.runtime.state.filesystem.FileStateHandle;
import org.jspecify.annotations.Nullable;

/** Checks that every file of every operator is there, and long enough. It opens none of them. */
final class StateFiles {
    /** By folder and name, so that an object store is asked once for each folder. */
    private final Map<Path, Map<String, Long>> neededBytes = new LinkedHashMap<>();

    private StateFiles() {}

    static void requireAll(CheckpointMetadata metadata, String savepoint) throws IOException {
        StateFiles files = new StateFiles();
        for (OperatorState operator : metadata.getOperatorStates()) {
            operator.getDiscardables().forEach(files::collect);
        }
        List<String> faults = new ArrayList<>();
        for (var folder : files.neededBytes.entrySet()) {
            faults.addAll(faults(folder.getKey(), folder.getValue()));
        }
        if (!faults.isEmpty()) {
            throw Savepoint.damaged(
                    savepoint,
                    faults.get(0)
                            + (faults.size() == 1
                                    ? ""
                                    : " (" + faults.size() + " files are missing or short)"));
        }
    }

    private static List<String> faults(Path folder, Map<String, Long> needed) throws IOException {
        FileSystem files = folder.getFileSystem();
        FileStatus[] listing = files.exists(folder) ? files.listStatus(folder) : new FileStatus[0];
        if (listing == null) {
            throw new IOException(
                    "The folder " + folder + " cannot be listed. Check its permissions.");
        }
        Map<String, Long> lengths = new HashMap<>();
        for (FileStatus file : listing) {
            lengths.put(file.getPath().getName(), file.getLen());
        }
        List<String> faults = new ArrayList<>();
        needed.forEach(
                (name, bytes) -> {
                    Long length = lengths.get(name);
                    if (length == null) {
                        faults.add("the state file " + new Path(folder, name) + " is missing");
                    } else if (length < bytes) {
                        faults.add(
                                "the state file "
                                        + new Path(folder, name)
                                        + " has only "
                                        + length
                                        + " of its "
                                        + bytes
                                        + " bytes");
                    }
                });
        return faults;
    }

    /** Any other handle has its bytes in the metadata. */
    private void collect(@Nullable StateObject state) {
        if (state instanceof FileStateHandle file) {
            need(file.getFilePath(), file.getStateSize());
        } else if (state instanceof SegmentFileStateHandle segment
                && !(state instanceof EmptySegmentFileStateHandle)) {
            need(segment.getFilePath(), segment.getStartPos() + segment.getStateSize());
        } else if (state instanceof OperatorStateHandle operator) {
            collect(operator.getDelegateStateHandle());
        } else if (state instanceof KeyGroupsStateHandle keyed) {
            collect(keyed.getDelegateStateHandle());
        } else if (state instanceof IncrementalRemoteKeyedStateHandle incremental) {
            collect(incremental.getMetaDataStateHandle());
            incremental.getSharedState().forEach(file -> collect(file.getHandle()));
            incremental.getPrivateState().forEach(file -> collect(file.getHandle()));
        } else if (state instanceof ChangelogStateBackendHandle changelog) {
            changelog.getMaterializedStateHandles().forEach(this::collect);
            changelog.getNonMaterializedStateHandles().forEach(this::collect);
        } else if (state instanceof ChangelogStateHandleStreamImpl changes) {
            changes.getHandlesAndOffsets().forEach(part -> collect(part.f0));
        }
    }

    private void need(Path file, long bytes) {
        neededBytes
                .computeIfAbsent(file.getParent(), folder -> new TreeMap<>())
                .merge(file.getName(), bytes, Math::max);
    }
}
