"""delta-rs as a writer and a judge, for DeltaRsTest. Rows are printed as `flink-delta` prints them.

write WAREHOUSE             creates tables, and puts the rows that went in beside them, as NAME.jsonl
query TABLE VERSION         reads through DataFusion, which knows deletion vectors
arrow TABLE VERSION         reads through pyarrow
find TABLE                  looks up every value through both, which skip files by their statistics
changes TABLE               reads the change feed
vacuum TABLE                lists what a VACUUM without retention would delete
"""

import base64
import datetime as dt
import json
import math
import os
import struct
import sys
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from deltalake import DeltaTable, QueryBuilder, write_deltalake

UTC = dt.timezone.utc
EARLY = dt.datetime(1969, 12, 31, 23, 59, 59, 999999)
LATE = dt.datetime(2024, 2, 29, 1, 2, 3, 456789)

PRIMITIVES = {
    "id": pa.array([1, 2, 3], pa.int32()),
    "flag": pa.array([True, False, None]),
    "tiny": pa.array([-128, 127, None], pa.int8()),
    "small": pa.array([-32768, 32767, None], pa.int16()),
    # DataFusion panics when it filters a column that spans all 2**64 values.
    "big": pa.array([1 - 2**63, 2**63 - 1, None], pa.int64()),
    "single": pa.array([-1.1, 2.5e30, None], pa.float32()),
    "wide": pa.array([-1e-300, 0.1, None], pa.float64()),
    "cents": pa.array([Decimal("-0.05"), Decimal("9999999.99"), None], pa.decimal128(9, 2)),
    "micros": pa.array([Decimal("-1.000001"), Decimal("12.5"), None], pa.decimal128(18, 6)),
    "huge": pa.array([Decimal("-1"), Decimal("9" * 20 + ".25"), None], pa.decimal128(38, 10)),
    "word": pa.array(["", "\u017e" * 40 + "\U0001f600", None]),
    "blob": pa.array([b"", b"\x00\xff", None]),
    "born": pa.array([dt.date(1582, 10, 4), dt.date(9999, 12, 31), None]),
    "instant": pa.array([EARLY, LATE, None], pa.timestamp("us", "UTC")),
    "wall": pa.array([EARLY, LATE, None], pa.timestamp("us")),
}
POINT = pa.struct([("x", pa.float64()), ("tags", pa.list_(pa.string()))])
NESTED = {
    "numbers": pa.array([[1, None], [], None], pa.list_(pa.int32())),
    "lookup": pa.array([[("a", 1), ("b", None)], [], None], pa.map_(pa.string(), pa.int64())),
    "point": pa.array([{"x": math.nan, "tags": ["t"]}, {"x": None, "tags": None}, None], POINT),
    "points": pa.array([[{"x": -math.inf, "tags": []}, None], [], None], pa.list_(POINT)),
}
PARTITIONS = {
    "word": pa.array(["a b=c/d%20+e", "\u017e:#?", None]),
    "born": pa.array([dt.date(1969, 12, 31), dt.date(2024, 2, 29), None]),
    "cents": pa.array([Decimal("0.05"), Decimal("12.50"), None], pa.decimal128(9, 2)),
    **{name: PRIMITIVES[name] for name in ("flag", "big", "instant", "wall")},
}


def plain(value, kind):
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: plain(value[field.name], field.type) for field in kind}
    if pa.types.is_map(kind):
        return {key: plain(item, kind.item_type) for key, item in value}
    if isinstance(value, list):
        return [plain(item, kind.value_type) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if pa.types.is_float32(kind):
        shortened = (float(f"{value:.{digits}g}") for digits in range(1, 10))
        return next(s for s in shortened if struct.pack("f", s) == struct.pack("f", value))
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, dt.datetime):
        if value.tzinfo:
            return plain(value.astimezone(UTC).replace(tzinfo=None), kind) + "Z"
        return value.isoformat(timespec="microseconds")
    return value.isoformat() if isinstance(value, dt.date) else value


def lines(rows):
    kind = pa.struct(list(rows.schema))
    return "".join(json.dumps(plain(row, kind)) + "\n" for row in rows.to_pylist())


def at(path, version):
    return DeltaTable(path, version=None if version == "latest" else int(version))


def select(table, sql):
    return pa.table(QueryBuilder().register("t", table).execute(sql).read_all())


def write(warehouse):
    def create(name, columns, **options):
        rows = pa.table(columns)
        write_deltalake(f"{warehouse}/{name}", rows, **options)
        Path(warehouse, name + ".jsonl").write_text(lines(rows))

    def people(ids, name):
        return pa.table({"id": pa.array(ids, pa.int32()), "name": [name] * len(ids)})

    create("their_types", PRIMITIVES | NESTED)
    create("their_parts", {"id": PRIMITIVES["id"]} | PARTITIONS, partition_by=list(PARTITIONS))

    path = f"{warehouse}/their_life"
    write_deltalake(path, people([1, 2, 3], "old"))
    write_deltalake(path, people([4, 5], "old"), mode="append")
    table = DeltaTable(path)
    table.update({"name": "'new'"}, predicate="id = 2")
    table.delete("id = 4")
    table.optimize.compact()
    table.create_checkpoint()
    for version in range(table.version()):
        Path(path, f"_delta_log/{version:020}.json").unlink()
    return ""


def query(path, version):
    return lines(select(at(path, version), "SELECT * FROM t"))


def arrow(path, version):
    return lines(at(path, version).to_pyarrow_table())


def find(path):
    table = DeltaTable(path)
    dataset = table.to_pyarrow_dataset()
    found = []
    for name in PRIMITIVES.keys() - {"blob"}:
        kind = select(table, f'SELECT arrow_typeof("{name}") FROM t')[0][0].as_py()
        for key, value in zip(PRIMITIVES["id"].to_pylist(), PRIMITIVES[name]):
            if value.is_valid:
                text = plain(value.as_py(), value.type)
                sql = f"SELECT id FROM t WHERE \"{name}\" = arrow_cast('{text}', '{kind}')"
                for reader, rows in (
                    ("query", select(table, sql)),
                    ("arrow", dataset.to_table(["id"], pc.field(name) == value)),
                ):
                    hit = rows["id"].to_pylist() == [key]
                    found.append(json.dumps({"of": f"{reader} {name} {text}", "found": hit}))
    return "\n".join(found)


def changes(path):
    rows = pa.table(DeltaTable(path).load_cdf(starting_version=0).read_all())
    return lines(rows.select(["id", "name", "_change_type", "_commit_version"]))


def vacuum(path):
    doomed = DeltaTable(path).vacuum(0, dry_run=True, enforce_retention_duration=False, full=True)
    return "\n".join(json.dumps(name) for name in doomed)


if __name__ == "__main__":
    action = {f.__name__: f for f in (write, query, arrow, find, changes, vacuum)}[sys.argv[1]]
    print(action(*sys.argv[2:]), flush=True)
    # An orderly exit now and then aborts, while Arrow's threads still hold Python objects.
    os._exit(0)
