package org.tailfold.files.format;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;

/** The formats that are known by their first bytes and are not read, each with the way to convert it. */
public enum Unread {
    WORKBOOK(
            "PK\\x03\\x04.{26}(\\[Content_Types]\\.xml|_rels/|docProps/|xl/\\S*\\.xml|mimetype.{0,40}opendocument)",
            "an Excel or OpenDocument file; save its sheet as .csv"),
    OLD_WORKBOOK("\\xd0\\xcf\\x11\\xe0", "an old Office file, such as .xls; save its sheet as .csv"),
    TORCH("PK\\x03\\x04.{26}[^/]*/data\\.pkl", "a PyTorch file; load it there, and use numpy.savez"),
    PICKLE(
            "\\x80([\\x02\\x03][c\\]}(\\x8a]|[\\x04\\x05]\\x95)",
            "a Python pickle; load it in Python, and use numpy.savez or DataFrame.to_parquet"),
    ARROW("ARROW1\\x00|FEA1.{0,8}\\x00", "a Feather or Arrow table; use pandas.read_feather and to_parquet"),
    R(
            "RD[AX][23]\\n[AX]\\n|X\\n\\x00\\x00\\x00[\\x02\\x03]",
            "R's own data; load it in R, and use write.csv or arrow::write_parquet"),
    STATISTICS("\\$FL[23]@|<stata_dta>", "an SPSS or Stata table; export it as .csv"),
    SQLITE("SQLite format 3\\x00", "an SQLite database; export a table with sqlite3 -header -csv"),
    OCTAVE("Octave-1-", "in one of Octave's own formats; save it with -v7"),
    NETCDF3("CDF[\\x01\\x02\\x05]", "a classic netCDF file; convert it to netCDF-4, as with nccopy -k nc4"),
    HDF4("\\x0e\\x03\\x13\\x01", "an HDF4 file; convert it to HDF5 with h4toh5"),
    GRIB("GRIB.{3}[\\x01\\x02]", "a GRIB file; convert it to netCDF-4, as with cdo -f nc4 copy"),
    FITS("SIMPLE  = {20}T", "a FITS file; read it with astropy.io.fits, and use numpy.save"),
    TDMS("TDSm.\\x00{3}", "a LabVIEW TDMS file; convert it to HDF5 with npTDMS's as_hdf"),
    ABF("ABF[ 2].{0,16}\\x00", "an Axon ABF recording; read it with pyabf, and use numpy.save"),
    NIFTI(".{344}n\\+1\\x00", "a NIfTI image; read it with nibabel, and use numpy.save"),
    DICOM(".{128}DICM\\x02\\x00", "a DICOM image; read it with pydicom, and use numpy.save"),
    IMAGE(
            "II[*+]\\x00|MM\\x00[*+]|\\x89PNG|\\xff\\xd8\\xff",
            "a TIFF, PNG or JPEG image; read it with imageio, and use numpy.save"),
    FLAC("fLaC", "FLAC audio; convert it to WAV, as with flac -d"),
    AUDIO(
            "OggS\\x00|ID3[\\x02-\\x04]|\\xff[\\xf2\\xf3\\xfa\\xfb]|FORM.{4}AIF|\\x00.{3}ftyp",
            "MP3, Ogg, AIFF or MP4 media; convert its sound to WAV, as with ffmpeg -i FILE sound.wav"),
    GZIP("\\x1f\\x8b", "compressed by gzip; unpack it first, with gunzip"),
    BZIP2("BZh\\d1AY&SY", "compressed by bzip2; unpack it first, with bunzip2"),
    XZ("\\xfd7zXZ", "compressed by xz; unpack it first, with unxz"),
    ZSTD("\\x28\\xb5\\x2f\\xfd", "compressed by zstd; unpack it first, with unzstd"),
    ARCHIVE(".{257}ustar(\\x00|  \\x00)|7z\\xbc\\xaf|Rar!\\x1a", "a tar, 7z or RAR archive; unpack it first"),
    HTML("\\s*<(!DOCTYPE|!doctype|html)", "a web page, as a failed download leaves"),
    LFS_POINTER("version https://git-lfs", "a Git LFS pointer; fetch the data with git lfs pull");

    private static final int HEAD = 512;

    private final String signature;
    private final String description;

    Unread(String signature, String description) {
        this.signature = signature;
        this.description = description;
    }

    /** Completes "it is ", and says what to do. */
    public String description() {
        return description;
    }

    public static Optional<Unread> of(MemorySegment file) {
        // The data of a file that is read may look like a signature that lies far from the start.
        if (!EnumSet.of(Content.ZIP, Content.TEXT, Content.UNKNOWN).contains(Content.of(file))) {
            return Optional.empty();
        }
        String head = Content.text(file, 0, HEAD);
        return Arrays.stream(values())
                .filter(format -> format.starts(head))
                .findFirst()
                .map(format -> format == GZIP && R.starts(unpackedHead(file)) ? R : format);
    }

    /** Such a file of one matrix can be read as a table. */
    public static boolean isOctaveText(MemorySegment file) {
        return Content.text(file, 0, HEAD).startsWith("# Created by Octave");
    }

    /** What a folder that was named as a file is. It completes "it is ". */
    public static String folder(Path path) {
        if (Stream.of("zarr.json", ".zarray", ".zgroup").map(path::resolve).anyMatch(Files::exists)) {
            return "a Zarr store; read it with zarr or xarray, and use numpy.save or to_netcdf";
        }
        return path.toString().endsWith(".parquet")
                ? "a folder of Parquet files; name one, or join them with pandas.read_parquet and to_parquet"
                : "a folder, not a regular file";
    }

    private boolean starts(String head) {
        return Pattern.compile(signature, Pattern.DOTALL).matcher(head).lookingAt();
    }

    private static String unpackedHead(MemorySegment file) {
        try (InputStream in = new GZIPInputStream(new SegmentStream(file))) {
            return new String(in.readNBytes(Long.BYTES), StandardCharsets.ISO_8859_1);
        } catch (IOException _) {
            return "";
        }
    }
}
