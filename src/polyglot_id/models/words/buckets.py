"""Look keys up in a model's hash tables. Training places keys with the same functions."""

from __future__ import annotations

from typing import Any

from llvmlite import ir

from polyglot_id._native.jit import INT, Pointer, routine
from polyglot_id._native.machine import I32, I64, call, operation, read, repeat
from polyglot_id.models.words.layout import BUCKET_SLOTS

_BUCKET_BYTES = 4 * BUCKET_SLOTS
MISSING = 0xFFFFFF


@routine
def bucket_number(key: Any, bucket_count: int) -> Any:
    return (key >> 36 & 0xFFFFFFF) * bucket_count >> 28


@routine
def bucket_address(table: int, bucket_count: int, key: int) -> int:
    address: int = table + _BUCKET_BYTES * bucket_number(key, bucket_count)
    return address


@routine
def tag_of(key: Any, payload_bits: int) -> Any:
    """A key's fingerprint, in its place in a slot. Never 0, which marks an empty slot."""
    bits = (key >> 22 ^ key >> 40) & (1 << 32 - payload_bits) - 1
    return bits + (bits == 0) << payload_bits


@operation(INT(INT, INT, INT))
def find(builder: Any, bucket: Any, tag: Any, payload_bits: Any) -> Any:
    """The payload of the first slot with a tag, or MISSING."""
    vector = ir.VectorType(I32, BUCKET_SLOTS)
    payloads = builder.xor(read(builder, bucket, vector), repeat(builder, tag, vector))
    others = builder.lshr(payloads, repeat(builder, payload_bits, vector))
    ranked = builder.or_(payloads, vector([slot << 24 for slot in range(BUCKET_SLOTS)]))
    ranked = builder.or_(
        ranked, builder.sext(builder.icmp_signed(">", others, vector(None)), vector)
    )
    first = call(builder, f"llvm.vector.reduce.umin.v{BUCKET_SLOTS}i32", I32, ranked)
    return builder.and_(builder.zext(first, I64), I64(MISSING))


@routine
def find_all(buckets: Pointer, tags: Pointer, first: int, last: int, payload_bits: int) -> None:
    """Swap uint32 tags for what `find` gives. In a loop of its own, many are under way at once."""
    for number in range(first, last):
        tags[number] = find(buckets[number], tags[number], payload_bits)
