package org.tailfold.files.hdf5;

import io.jhdf.Superblock;
import io.jhdf.SymbolTableEntry;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.StoredArray;

/** The tree of groups. Unlike in jHDF's own tree, a member that cannot be read does not hide its siblings. */
public final class Hdf5File {
    private static final int SHORTEST_FILE = 96;
    private static final int LONGEST_SUPERBLOCK = 256;
    private static final int MOST_SOFT_LINKS = 16;
    private static final int DEEPEST_GROUP = 200;

    private final MappedStorage storage;
    private final FileMemory memory;
    private final long root;
    private final Map<Long, Map<String, Link>> groups = new HashMap<>();
    private int softLinksLeft;

    private Hdf5File(MappedStorage storage, FileMemory memory, long root) {
        this.storage = storage;
        this.memory = memory;
        this.root = root;
    }

    public static Hdf5File open(MemorySegment file, FileMemory memory) throws IOException {
        long base = Content.hdf5Start(file).orElse(-1);
        if (base < 0 && Content.of(file) == Content.UNKNOWN && file.byteSize() >= SHORTEST_FILE) {
            throw new FormatException("it is not an HDF5 file: it has no HDF5 signature");
        }
        if (base < 0 || file.byteSize() - base < SHORTEST_FILE) {
            throw new FormatException("it is truncated: it ends before its HDF5 header does");
        }
        return Parsing.of("its HDF5 header", () -> {
            Superblock superblock = Superblock.readSuperblock(
                    MappedStorage.copy(file.asSlice(base, Math.min(LONGEST_SUPERBLOCK, file.byteSize() - base))));
            long size = superblock.getEndOfFileAddress() - superblock.getBaseAddressByte() + base;
            if (size > file.byteSize()) {
                throw new FormatException(
                        "it is truncated: its header describes " + size + " bytes, but it has " + file.byteSize());
            }
            MappedStorage storage = new MappedStorage(file, base, superblock);
            return new Hdf5File(storage, memory, rootAddress(storage));
        });
    }

    private static long rootAddress(MappedStorage storage) {
        if (storage.superblock() instanceof Superblock.SuperblockV2V3 newer) {
            return newer.getRootGroupObjectHeaderAddress();
        }
        // The root's entry follows the fixed fields and four addresses.
        long entry = (storage.superblock().getVersionOfSuperblock() == 0 ? 24 : 28) + 4L * storage.getSizeOfOffsets();
        return new SymbolTableEntry(storage, entry).getObjectHeaderAddress();
    }

    public long root() {
        return root;
    }

    public List<String> names(long group) throws IOException {
        return List.copyOf(links(group).keySet());
    }

    /** The address of one of those. */
    public long member(long group, String name) throws IOException {
        softLinksLeft = MOST_SOFT_LINKS;
        return follow(group, Objects.requireNonNull(links(group).get(name)));
    }

    /** A dataset, or a field of the one with the longest name that fits; or else a dataset's stored values. */
    Optional<StoredArray> dataset(String name) throws IOException {
        for (int end = name.length(); end > 0; end = name.lastIndexOf('.', end - 1)) {
            String path = name.substring(0, end);
            Optional<Hdf5Object> dataset = find(path);
            for (StoredArray array : dataset.isPresent() ? arrays(dataset.get(), path) : List.<StoredArray>of()) {
                if (array.name().equals(name)) {
                    return Optional.of(array);
                }
            }
        }
        Optional<Hdf5Object> packed = name.endsWith(Packed.STORED)
                ? find(name.substring(0, name.length() - Packed.STORED.length()))
                : Optional.empty();
        return packed.isPresent() ? Optional.of(packed.get().dataset(name)) : Optional.empty();
    }

    /** A dataset, by a path that may start with a slash. */
    private Optional<Hdf5Object> find(String path) throws IOException {
        softLinksLeft = MOST_SOFT_LINKS;
        Optional<Long> address = resolve(root, path);
        return address.isPresent()
                ? Optional.of(object(address.get())).filter(Hdf5Object::isDataset)
                : Optional.empty();
    }

    /** Its fields if it holds records, and else itself. */
    private static List<StoredArray> arrays(Hdf5Object dataset, String path) throws IOException {
        if (dataset.isBareDimension()) {
            return List.of(StoredArray.refused(
                    path,
                    FormatException.notRead(path + " is a netCDF dimension with no variable, so it has no values")));
        }
        List<StoredArray> fields = dataset.fields(path);
        return fields.isEmpty() ? List.of(dataset.unpacked(path)) : fields;
    }

    /** Each group is entered once, so links that loop or branch cost nothing. */
    List<StoredArray> datasets() throws IOException {
        List<StoredArray> datasets = new ArrayList<>();
        collect(root, "", 0, new HashSet<>(Set.of(root)), datasets);
        return datasets;
    }

    private void collect(long group, String prefix, int depth, Set<Long> entered, List<StoredArray> datasets)
            throws IOException {
        if (depth > DEEPEST_GROUP) {
            throw FormatException.notRead("its groups are nested more than " + DEEPEST_GROUP + " deep");
        }
        for (Map.Entry<String, Link> member : links(group).entrySet()) {
            String path = prefix + member.getKey();
            try {
                softLinksLeft = MOST_SOFT_LINKS;
                long address = follow(group, member.getValue());
                Hdf5Object object = object(address);
                if (object.isDataset()) {
                    if (!object.isBareDimension()) {
                        datasets.addAll(arrays(object, path));
                    }
                } else if (member.getValue() instanceof Link.Hard && entered.add(address)) {
                    collect(address, path + "/", depth + 1, entered, datasets);
                }
            } catch (FormatException refusal) {
                datasets.add(StoredArray.refused(path, refusal));
            }
        }
    }

    private Optional<Long> resolve(long group, String path) throws IOException {
        long address = path.startsWith("/") ? root : group;
        for (String name : path.split("/", -1)) {
            if (!name.isEmpty() && !name.equals(".")) {
                Link link = links(address).get(name);
                if (link == null) {
                    return Optional.empty();
                }
                address = follow(address, link);
            }
        }
        return Optional.of(address);
    }

    private long follow(long group, Link link) throws IOException {
        return switch (link) {
            case Link.Hard(long address) -> address;
            case Link.Soft(String path) ->
                (softLinksLeft-- > 0 ? resolve(group, path) : Optional.<Long>empty())
                        .orElseThrow(() -> FormatException.notRead("the link to " + path + " leads nowhere"));
            case Link.External(String file, String path) ->
                throw FormatException.notRead("the name is a link to another file; read " + file + ":" + path);
        };
    }

    private Map<String, Link> links(long address) throws IOException {
        Map<String, Link> links = groups.get(address);
        if (links == null) {
            Hdf5Object group = object(address);
            links = Parsing.of("a group", () -> Link.allOf(group, storage));
            groups.put(address, links);
        }
        return links;
    }

    public Hdf5Object object(long address) throws IOException {
        return Parsing.of("an object's header", () -> new Hdf5Object(storage, memory, address));
    }
}
