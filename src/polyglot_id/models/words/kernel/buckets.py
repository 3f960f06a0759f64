# mypy: disable-error-code="no-any-return"
"""Look keys up in a model's hash tables."""

from __future__ import annotations

from llvmlite import ir

from polyglot_id._native.compiler.language import inlined, operation
from polyglot_id._native.compiler.lowering import I32, I64, Code
from polyglot_id._native.memory import Array, UInt32
from polyglot_id.models.words import layout
from polyglot_id.models.words.layout import BUCKET_SLOTS

MISSING = 0xFFFFFF
bucket_number, tag_of = inlined(layout.bucket_number), inlined(layout.tag_of)


@inlined
def bucket_of(table: Array[UInt32], bucket_count: int, key: int) -> Array[UInt32]:
    first = BUCKET_SLOTS * bucket_number(key, bucket_count)
    return table[first : first + BUCKET_SLOTS]


@operation
def find(code: Code, bucket: Array[UInt32], tag: int, payload_bits: int) -> int:
    """The payload of the first slot with a tag, or MISSING."""
    vector = ir.VectorType(I32, BUCKET_SLOTS)
    slots = code.read(code.place(bucket, 4, I64(0), BUCKET_SLOTS), vector)
    payloads = code.xor(slots, code.repeat(tag, vector))
    others = code.lshr(payloads, code.repeat(payload_bits, vector))
    ranked = code.or_(payloads, vector([slot << 24 for slot in range(BUCKET_SLOTS)]))
    ranked = code.or_(ranked, code.sext(code.icmp_signed(">", others, vector(None)), vector))
    first = code.call_llvm(f"llvm.vector.reduce.umin.v{BUCKET_SLOTS}i32", I32, ranked)
    return code.and_(code.zext(first, I64), I64(MISSING))


@inlined
def find_all(buckets: Array[Array[UInt32]], tags: Array[UInt32], payload_bits: int) -> None:
    """Swap tags for what `find` gives. In a loop of its own, many are under way at once."""
    for number in range(len(tags)):
        tags[number] = find(buckets[number], tags[number], payload_bits)
