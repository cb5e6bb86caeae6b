"""Writes the files of src/test/parquet, which are committed so that the tests need no pandas, pyarrow or polars."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

folder = Path(__file__).resolve().parent.parent / "parquet"
folder.mkdir(exist_ok=True)


def write(name: str, table: pa.Table, **options: object) -> None:
    pq.write_table(table, folder / f"{name}.parquet", **options)


# One table in every form. ParquetTest has the same formulas.
rows = range(150)
series = pa.table(
    {
        "n": pa.array([i * i - 500 for i in rows], pa.int32()),
        "x": [None if i % 7 == 3 or 40 <= i < 80 else i % 5 / 4 for i in rows],
        "odd": [i % 2 == 1 for i in rows],
    }
)
pages = {"row_group_size": 100, "data_page_size": 1, "write_batch_size": 40, "store_schema": False}
for codec in ["none", "snappy", "zstd", "gzip", "lz4", "brotli"]:
    write(codec, series, compression=codec, **pages)
write("plain", series, use_dictionary=False, write_statistics=False, write_page_checksum=True, **pages)
encodings = {"n": "DELTA_BINARY_PACKED", "x": "BYTE_STREAM_SPLIT", "odd": "RLE"}
write("version2", series, compression="none", data_page_version="2.0", use_dictionary=False, column_encoding=encodings)
write("version2-zstd", series, compression="zstd", data_page_version="2.0", **pages)
pl.DataFrame(series).write_parquet(folder / "polars.parquet")
# Leaving a row out makes pandas save its row labels too.
pd.concat([series.to_pandas()[:1], series.to_pandas()]).iloc[1:].set_axis([7, *rows[1:]]).to_parquet(folder / "pandas.parquet")

moment = datetime(2024, 3, 1, 12, 0, 1, 500000, timezone(timedelta(hours=1)))
early = datetime(1969, 12, 31, 23, 59, 59, 750000, timezone.utc)
types = {
    **{name: np.array([np.iinfo(name).min, np.iinfo(name).max], name) for name in "i1 i2 i4 i8 u1 u2 u4 u8".split()},
    "half": pa.array(np.array([-1.5, 0], "f2"), mask=np.array([False, True])),
    "single": pa.array([0.25, None], pa.float32()),
    "count": pa.array([None, 2**32 - 1], pa.uint32()),
    "flag": [True, None],
    "id": [2**53 + 1, None],
    "nothing": [None, None],
    "price": pa.array([Decimal("-0.07"), Decimal("1234.56")], pa.decimal128(6, 2)),
    "vast": pa.array([Decimal("-1e30"), Decimal("0.1")], pa.decimal256(50, 10)),
    "day": [date(2024, 3, 1), date(1969, 12, 31)],
    **{unit: pa.array([moment, early], pa.timestamp(unit, "+01:00")) for unit in ["ms", "us", "ns"]},
    "clock": [time(1, 0, 0, 500000), None],
    **{f"wait {unit}": pa.array([timedelta(seconds=-90), None], pa.duration(unit)) for unit in ["s", "ms", "ns"]},
    "probe": [{"depth": 2.5, "gain": 1.0, "lag": timedelta(seconds=2), "taps": [1]}, None],
    "probe.gain": [8.0, 9.0],
    "name": ["1", "2"],
    "kind": pa.array(["1", "2"]).dictionary_encode(),
    "blob": [b"12345678", b""],
    "list": [[1.0], [2.0]],
    "map": pa.array([[(1, 2)], []], pa.map_(pa.int32(), pa.int32())),
}
write("types", pa.table(types), compression="none", write_statistics=False)
older = pa.table({name: types[name] for name in ["ns", "price", "u1"]})
write("older", older, use_deprecated_int96_timestamps=True, store_decimal_as_integer=True, version="1.0")
write("twins", pa.table([[1], [2], [3]], names=["a", "b", "b"]))
write("empty", series.slice(0, 0))
