# mypy: disable-error-code="no-any-return"
"""Compare a block of bytes at once. Each comparison gives an integer with a bit for each byte."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from llvmlite import ir

from polyglot_id._native.compiler.intrinsics import is_among, lowest_bit
from polyglot_id._native.compiler.language import inlined, operation
from polyglot_id._native.compiler.lowering import I8, Code, Vector
from polyglot_id._native.memory import Bytes
from polyglot_id._text.kernel.scratch import BLOCK_BYTES

SPACE = 0x20


class Block(Vector):
    lanes = ir.VectorType(I8, BLOCK_BYTES)


@operation
def block_at(code: Code, text: Bytes, at: int) -> Block:
    return code.read(code.place(text, 1, at, BLOCK_BYTES), Block.lanes)


@operation
def store_block(code: Code, text: Bytes, at: int, block: Block) -> None:
    code.write(code.place(text, 1, at, BLOCK_BYTES), block)


@operation
def block_of(code: Code, byte: int) -> Block:
    return code.repeat(byte, Block.lanes)


@operation
def between(code: Code, block: Block, low: int, high: int) -> int:
    above = code.sub(block, code.repeat(low, Block.lanes))
    span = code.repeat(code.sub(high, low), Block.lanes)
    return code.as_bits(code.icmp_unsigned("<=", above, span))


@operation
def alike(code: Code, left: Block, right: Block) -> int:
    return code.as_bits(code.icmp_unsigned("==", left, right))


@operation
def lower_ascii(code: Code, block: Block) -> Block:
    from_a = code.sub(block, code.repeat(ord("A"), Block.lanes))
    is_capital = code.icmp_unsigned("<", from_a, code.repeat(26, Block.lanes))
    return code.or_(
        block, code.select(is_capital, code.repeat(0x20, Block.lanes), Block.lanes(None))
    )


def among(members: bytes) -> Callable[[Block], int]:
    """An operation that gives the bytes of a block that are among `members`."""

    @operation
    def test(code: Code, block: Block) -> int:
        flags = [code.icmp_unsigned("==", block, code.repeat(m, Block.lanes)) for m in members]
        return code.as_bits(reduce(code.or_, flags))

    return test


def finder(members: bytes) -> Callable[[Bytes, int], int]:
    """A function that gives the next place of one of `members` in a text, or else its length."""
    test, is_member = among(members), is_among(members)

    @inlined
    def find(text: Bytes, at: int) -> int:
        while at + BLOCK_BYTES <= len(text):
            found = test(block_at(text, at))
            if found:
                return at + lowest_bit(found)
            at += BLOCK_BYTES
        if at < len(text) and len(text) >= BLOCK_BYTES:  # the last block, less what was seen
            found = test(block_at(text, len(text) - BLOCK_BYTES)) >> at + BLOCK_BYTES - len(text)
            return min(at + lowest_bit(found), len(text))
        while at < len(text) and not is_member(text[at]):
            at += 1
        return min(at, len(text))

    return find
